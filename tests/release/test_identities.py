import json


def test_the_filings_that_it_recorded_get_identities(cli, old_url):
    def lines(*arguments):
        result = cli(*arguments, "--db", old_url, "--format", "jsonl")
        return [json.loads(line) for line in result.stdout.splitlines()]

    company = lines("names", "--label", "COMPANY")[0]
    assert len(lines("find", company["name"])) == company["filings"] > 0
    assert cli("audit", "verify", "--db", old_url).exit_code == 0
