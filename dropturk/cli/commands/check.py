import click

from dropturk.ops.startup import collecting_seldom, start_django


@click.command()
@click.option("--repair", is_flag=True, help="Mend what differs. Work on that data set waits.")
@collecting_seldom()
def check(repair: bool) -> None:
    """Recompute labels, task states, totals and pay from the answers and decisions.

    It prints a line for each thing that differs from what is stored, and then exits with 1.
    """
    start_django()
    from tqdm import tqdm

    from dropturk.accounts.models import User
    from dropturk.datasets.models import Dataset
    from dropturk.workflows import checking

    found = left = 0
    for dataset in tqdm(Dataset.objects.order_by("pk"), unit="data set", disable=None, leave=False):
        differences = checking.differences(dataset)
        for difference in differences:
            tqdm.write(f"{dataset}: {difference}")
        found += len(differences)
        if repair and differences:
            checking.repair(User.objects.operator(), dataset)
            differences = checking.differences(dataset)
        left += len(differences)
    if left and repair:
        raise click.ClickException(f"{left:,} of {found:,} differences could not be mended.")
    if left:
        raise click.ClickException(f"Differences found: {left:,}. To mend them, add --repair.")
    click.echo(f"Differences mended: {found:,}." if found else "Everything agrees.")
