"""Short views of what `schema` answers."""


def columns(repo):
    return {(one["name"], one["source"]): list(one["columns"]) for one in repo.ask("schema")["tables"]}


def details(repo, table):
    return {one["name"]: one for one in repo.ask("schema", table=table)["columns"]}
