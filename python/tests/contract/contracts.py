"""The contract that most tests start from, and a way to declare a model that decides by one."""

COLUMNS = "order_id varchar, customer_id integer, amount_units integer"
MISSING_AMOUNT = {"name": "missing_amount", "require": "amount_units is not null"}
INVALID_AMOUNT = {"name": "invalid_amount", "require": "amount_units >= 0", "allow_null": True}
UNKNOWN_CUSTOMER = {
    "name": "unknown_customer",
    "exists_in": "customers",
    "keys": ["customer_id"],
    "action": "pending",
}
ORDERS = {
    "version": 1,
    "grain": "one business order",
    "keys": ["order_id"],
    "values": ["customer_id", "amount_units"],
    "on_conflict": "reject",
    "missing_values": ["", "N/A"],
    "rules": [MISSING_AMOUNT, INVALID_AMOUNT, UNKNOWN_CUSTOMER],
}
STATES = ("accepted", "rejected", "pending")


def decide(table, customers="customers"):
    references = f"{{'customers': source('raw', '{customers}')}}"
    return f"{{{{ seamgate.decide(source('raw', '{table}'), references={references}) }}}}"


def declare(project, name, sql, contract, **properties):
    project.model(name, sql, config={"meta": {"seamgate_contract": contract}}, **properties)


def equation(name, table, contract):
    """The reconciliation of a table of arrivals with the three decisions of the model `name`."""
    outputs = {
        state: {"relation": f"ref('{name}')", "where": f"seamgate_decision = '{state}'"}
        for state in STATES
    }
    arguments = {
        "input": f"source('raw', '{table}')",
        "keys": contract["keys"],
        "missing_values": contract["missing_values"],
        "outputs": outputs,
    }
    return {"seamgate.reconciliation": {"name": f"{name}_balances", "arguments": arguments}}


def results(project):
    """The last run's results, by node name."""
    return {r["unique_id"].split(".")[2]: r for r in project.artifact("run_results")["results"]}


def rows_of(project, names):
    queries = [f"select * from {project.schema}.{name}" for name in names]
    return dict(zip(names, project.warehouse.each(queries), strict=True))
