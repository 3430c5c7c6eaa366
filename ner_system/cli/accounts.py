"""`nersys account`: who may use the workbench and the API."""

import sys

import click

from ner_system.cli.dictionary_common import print_table
from ner_system.cli.options import db_option
from ner_system.store.database import open_database
from ner_system.web import accounts

role_option = click.option(
    "--role",
    "roles",
    type=click.Choice(accounts.ROLES, case_sensitive=False),
    multiple=True,
    required=True,
    help="Repeatable.",
)


@click.group()
def command() -> None:
    """Manage the accounts of `nersys serve`. Once there is one, everybody must sign in.

    An analyst extracts and edits dictionaries, an auditor only reads the trail, a client only extracts.

    \b
    Example: nersys account add li --role analyst
    """


@command.command()
@click.argument("name")
@role_option
@db_option
def add(name: str, roles: tuple[str, ...], db: str | None) -> None:
    """Make an account, and print its password and its API token.

    \b
    Example: nersys account add li --role analyst --role auditor
    """
    made = accounts.add_account(open_database(db), name, roles)
    click.echo(f"Password: {made.password}\nToken: {made.token}")
    click.echo(f"Added {name}. Only hashes are stored, so these cannot be shown again.", err=True)


@command.command("list")
@db_option
def list_accounts(db: str | None) -> None:
    """List the accounts and their roles.

    \b
    Example: nersys account list
    """
    found = accounts.list_accounts(open_database(db))
    print_table("NAME ROLES CREATED", ((each.name, ",".join(each.roles), each.created_at) for each in found))
    if not found:
        click.echo("There are no accounts. Add one with: nersys account add NAME --role analyst", err=True)


@command.command("roles")
@click.argument("name")
@role_option
@db_option
def change_roles(name: str, roles: tuple[str, ...], db: str | None) -> None:
    """Replace an account's roles.

    \b
    Example: nersys account roles li --role auditor
    """
    accounts.set_roles(open_database(db), name, roles)
    click.echo(f"{name} is now: {', '.join(sorted(set(roles)))}.", err=True)


@command.command()
@click.argument("name")
@db_option
def password(name: str, db: str | None) -> None:
    """Set a password, typed at the prompt or piped in, and end the account's sign-ins.

    \b
    Example: nersys account password li
    """
    if sys.stdin.isatty():
        typed = click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        typed = sys.stdin.readline().rstrip("\r\n")
    accounts.set_password(open_database(db), name, typed)
    click.echo(f"Changed the password of {name}.", err=True)


@command.command()
@click.argument("name")
@db_option
def token(name: str, db: str | None) -> None:
    """Print a new API token. The old one stops working.

    \b
    Example: nersys account token li
    """
    click.echo(accounts.renew_token(open_database(db), name))


@command.command()
@click.argument("name")
@db_option
def remove(name: str, db: str | None) -> None:
    """Remove an account. The dictionaries' history keeps its name.

    \b
    Example: nersys account remove li
    """
    accounts.remove_account(open_database(db), name)
    click.echo(f"Removed {name}.", err=True)
