"""The kinds of business document, with their sums worked out."""

from collections.abc import Sequence
from decimal import Decimal

from .documents import Block, Column, Document, Heading, Panel, Table
from .pen import RIGHT
from .senders import Sender

VAT_RATE = Decimal("0.20")
STATEMENT_ROWS_ON_FIRST_PAGE = 12


def invoice(sender: Sender, number: str, date: str, *items: tuple[str, int, str]) -> Document:
    """Each item is a description, a quantity and a unit price."""
    columns = (
        Column("Description", 98),
        Column("Qty", 18, RIGHT),
        Column("Price", 26, RIGHT),
        Column("Amount", 28, RIGHT),
    )
    rows = [
        (what, f"{count:,}", price, f"{count * Decimal(price):,.2f}")
        for what, count, price in items
    ]
    net = sum(count * Decimal(price) for _, count, price in items)
    vat = round(net * VAT_RATE, 2)
    totals = (
        ("Subtotal", f"{net:,.2f}"),
        (f"VAT at {VAT_RATE:.0%}", f"{vat:,.2f}"),
        ("Total due", f"£{net + vat:,.2f}"),
    )
    facts = (("Invoice no.", number), ("Date", date), ("Account", "SPEC-005"), ("Terms", "30 days"))
    body: list[Block] = [
        Table(columns, rows, totals),
        Heading("How to pay"),
        Panel((("Sort code", "00-00-00"), ("Account number", "00000000"), ("Reference", number))),
        "Please pay by bank transfer within 30 days, quoting the reference above. Queries should "
        "reach our accounts department within a week. Thank you for your business.",
    ]
    return Document(sender, "Invoice", facts, body)


def statement(sender: Sender, date: str, opening: str, *entries: tuple[str, str, str]) -> Document:
    """Each entry is a day, a description and a signed amount."""
    columns = (
        Column("Date", 22),
        Column("Details", 92),
        Column("Amount", 28, RIGHT),
        Column("Balance", 28, RIGHT),
    )
    balance = Decimal(opening)
    rows = []
    for day, details, amount in entries:
        balance += Decimal(amount)
        rows.append((day, details, f"{Decimal(amount):,.2f}", f"{balance:,.2f}"))
    summary = Panel(
        (
            ("Opening balance", f"£{Decimal(opening):,.2f}"),
            ("Transactions", str(len(rows))),
            ("Closing balance", f"£{balance:,.2f}"),
        )
    )
    notice: list[Block] = [
        Heading("Please check this statement"),
        "If an entry looks wrong, tell us within 60 days and quote your account reference. "
        "Payments made after the statement date will appear on the next one.",
    ]
    facts = (("Statement date", date), ("Account", "SPEC-005"), ("Currency", "GBP"))
    first, rest = rows[:STATEMENT_ROWS_ON_FIRST_PAGE], rows[STATEMENT_ROWS_ON_FIRST_PAGE:]
    body: list[Block] = [summary, Table(columns, first)]
    if rest:
        return Document(
            sender, "Statement of account", facts, body, [Table(columns, rest), *notice]
        )
    return Document(sender, "Statement of account", facts, body + notice)


def delivery_note(sender: Sender, number: str, date: str, *items: tuple[str, str, int]) -> Document:
    """Each item is a code, a description and a quantity."""
    columns = (
        Column("Code", 28),
        Column("Goods", 96),
        Column("Qty", 20, RIGHT),
        Column("Checked", 26, RIGHT),
    )
    body: list[Block] = [
        Table(columns, [(code, goods, f"{count:,}", "") for code, goods, count in items]),
        Heading("Delivery instructions"),
        "Goods entrance at the rear of the unit, weekdays from 08:00 to 16:00. Check the goods "
        "before signing: shortages and damage must be noted here and reported within three days.",
        Panel((("Received in good condition by", ""), ("Signature", ""), ("Date and time", ""))),
    ]
    facts = (("Note no.", number), ("Dispatched", date), ("Account", "SPEC-005"))
    return Document(sender, "Delivery note", facts, body)


def letter(
    sender: Sender,
    reference: str,
    date: str,
    subject: str,
    *blocks: Block,
    overleaf: Sequence[Block] = (),
) -> Document:
    body = ["Dear customer,", *blocks, "Yours faithfully,", f"\nCustomer services\n{sender.name}"]
    return Document(sender, subject, (("Our reference", reference), ("Date", date)), body, overleaf)
