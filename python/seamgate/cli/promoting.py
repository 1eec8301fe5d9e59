"""What `promote` and `run` share."""

import click

from seamgate.publish.plan import Promotion
from seamgate.render.promotion import as_data, show
from seamgate.render.terminal import Screen, output

adopt_option = click.option(
    "--adopt",
    is_flag=True,
    help="Take over tables that stand where views go, and keep them to roll back to.",
)


def report(promotion: Promotion, as_json: bool) -> None:
    output(promotion, as_json, as_data, show)
    for notice in promotion.notices:
        Screen(stderr=True).line(f"Warning: {notice}")
