"""The twenty documents, each with the way it was scanned."""

from .documents import Document, Heading, Panel
from .forms import delivery_note, invoice, letter, statement
from .scanner import Mode, Scan
from .senders import ALDER, BRIGHTWATER, FOXGLOVE, HONEYCROFT, KESTREL, MERIDIAN, TIDEWELL

POST: tuple[tuple[Scan, Document], ...] = (
    (
        Scan("scan_0001.pdf", Mode.COLOUR, 1.2, punched=True, folded=True, received="05 MAR 2025"),
        invoice(
            KESTREL,
            "KF-20418",
            "3 March 2025",
            ("Pallet delivery, Port Fictive to Exampleton", 6, "58.00"),
            ("Next-day service, Exampleton to Mockhaven", 2, "84.50"),
            ("Long-load surcharge, over 3 m", 4, "22.00"),
            ("Tail-lift at destination", 3, "15.00"),
            ("Warehousing, per pallet per week", 12, "4.75"),
            ("Customs paperwork", 1, "45.00"),
            ("Fuel surcharge", 1, "38.60"),
        ),
    ),
    (
        Scan("scan_0002.pdf", Mode.GREY, -0.5, folded=True),
        statement(
            TIDEWELL,
            "31 March 2025",
            "18420.55",
            ("3 Mar", "Standing order, workshop rent", "-1450.00"),
            ("4 Mar", "Transfer in, invoice 1182", "3260.00"),
            ("6 Mar", "Direct debit, electricity", "-412.38"),
            ("7 Mar", "Card payment, fuel", "-86.14"),
            ("10 Mar", "Transfer out, timber order", "-2108.40"),
            ("11 Mar", "Cheque paid in", "940.00"),
            ("13 Mar", "Card payment, abrasives", "-57.90"),
            ("14 Mar", "Direct debit, van lease", "-389.00"),
            ("17 Mar", "Transfer in, invoice 1185", "5712.00"),
            ("19 Mar", "Direct debit, telephone", "-64.20"),
            ("20 Mar", "Card payment, ironmongery", "-231.75"),
            ("24 Mar", "Transfer out, saw sharpening", "-118.00"),
            ("26 Mar", "Transfer in, invoice 1187", "1875.00"),
            ("28 Mar", "Payroll", "-7340.62"),
            ("31 Mar", "Account fee", "-8.50"),
            ("31 Mar", "Interest", "14.07"),
        ),
    ),
    (
        Scan("scan_0003.pdf", Mode.COLOUR, -2.1, received="12 MAR 2025"),
        invoice(
            ALDER,
            "AT-7731",
            "10 March 2025",
            ("European oak, 27 x 150 mm, per metre", 48, "18.40"),
            ("Ash, planed, 20 x 95 mm, per metre", 60, "7.25"),
            ("Birch plywood, 18 mm sheet", 8, "74.00"),
            ("Larch cladding, per square metre", 14, "31.50"),
            ("Cutting to size", 1, "40.00"),
        ),
    ),
    (
        Scan("scan_0004.pdf", Mode.GREY, 0.4, punched=True),
        letter(
            MERIDIAN,
            "MI/44-0918",
            "14 March 2025",
            "Your policy is due for renewal",
            "Your commercial combined policy ends on 30 April. We are pleased to offer cover for "
            "a further twelve months on the terms below.",
            Panel(
                (
                    ("Annual premium", "£2,184.00"),
                    ("Excess", "£500.00"),
                    ("Renewal date", "1 May 2025"),
                )
            ),
            "The offer covers your buildings, machinery, stock and public liability. Please tell "
            "us if you have bought new plant or changed the work you do, as this may affect a "
            "claim.",
            "If you pay by direct debit you need do nothing: the policy will renew by itself and "
            "we will send a new certificate.",
        ),
    ),
    (
        Scan("scan_0005.pdf", Mode.COLOUR, 0.6, folded=True),
        invoice(
            BRIGHTWATER,
            "BW-550192",
            "1 April 2025",
            ("Fresh water, cubic metres", 84, "1.92"),
            ("Waste water, cubic metres", 80, "2.14"),
            ("Standing charge, days", 90, "0.31"),
            ("Surface drainage, quarter", 1, "46.20"),
        ),
    ),
    (
        Scan("scan_0006.pdf", Mode.GREY, 3.2),
        delivery_note(
            FOXGLOVE,
            "FP-D-0861",
            "8 April 2025",
            ("BR-A4", "Spring catalogue, 24 pages, stitched", 500),
            ("BC-450", "Business cards, matt laminated", 1000),
            ("LH-120", "Letterheads, laid paper", 2000),
            ("PS-A1", "Showroom posters", 12),
        ),
    ),
    (
        Scan("scan_0007.pdf", Mode.COLOUR, -0.9, received="16 APR 2025"),
        invoice(
            HONEYCROFT,
            "HC-1094",
            "14 April 2025",
            ("Open-day buffet, per head", 45, "12.50"),
            ("Tea and coffee, per head", 45, "2.20"),
            ("Honey cake, whole", 4, "24.00"),
            ("Crockery hire", 1, "35.00"),
        ),
    ),
    (
        Scan("scan_0008.pdf", Mode.GREY, 1.5, folded=True),
        Document(
            None,
            "RESURFACING OF THE ESTATE ROAD",
            (
                ("From", "The Estate Office"),
                ("Street", "Invented Park"),
                ("Town", "Exampleton ZZ1 8EO"),
                ("Date", "22 April 2025"),
            ),
            (
                "Dear tenant,",
                "The estate road will be resurfaced between Monday 12 May and Friday 16 May. The "
                "main gate will be shut from 07:00 to 18:00 on each of those days.",
                "Deliveries should use the north gate, which takes vehicles up to 7.5 tonnes. "
                "Please warn your suppliers, and move any skips or trailers from the roadside by "
                "the Friday before.",
                "The cost is met from the service charge already paid. We are sorry for the "
                "disturbance.",
                "Yours faithfully,",
                "The Estate Office",
            ),
        ),
    ),
    (
        Scan("document_0009.pdf", Mode.BORN_DIGITAL),
        invoice(
            FOXGLOVE,
            "FP-3307",
            "9 April 2025",
            ("Spring catalogue, 24 pages, stitched", 500, "1.46"),
            ("Business cards, box of 250", 4, "21.00"),
            ("Letterheads, ream", 4, "38.50"),
            ("Showroom posters, A1", 12, "9.80"),
            ("Artwork and proofs, hours", 3, "45.00"),
        ),
    ),
    (
        Scan("IMG_0412.jpg", Mode.COLOUR, -1.4, folded=True, received="07 MAY 2025"),
        invoice(
            MERIDIAN,
            "MI-90265",
            "2 May 2025",
            ("Workshop fire risk survey", 1, "320.00"),
            ("Dust extraction inspection", 2, "145.00"),
            ("Lifting equipment inspection", 3, "68.00"),
            ("Machinery valuation report", 1, "210.00"),
        ),
    ),
    (
        Scan("IMG_0413.jpg", Mode.COLOUR, 2.6, punched=True),
        letter(
            FOXGLOVE,
            "FP/Q-2210",
            "6 May 2025",
            "Your proofs are ready",
            "The proofs of your autumn catalogue are enclosed. Please check the prices, "
            "dimensions and photographs with care, and mark any changes in red.",
            Panel(
                (
                    ("Print run", "750 copies"),
                    ("Paper", "170 gsm silk"),
                    ("Approve by", "20 May 2025"),
                )
            ),
            "Wood tones are hard to judge on a screen, so we have printed these on the final "
            "paper. Once you approve them, printing and binding take five working days.",
        ),
    ),
    (
        Scan("IMG_0414.jpg", Mode.COLOUR, 0.7, folded=True),
        letter(
            TIDEWELL,
            "TB/OD-7714",
            "12 May 2025",
            "Your overdraft has been renewed",
            "We have completed the yearly review of your business account, and are glad to renew "
            "your overdraft for another twelve months.",
            Panel(
                (
                    ("Limit", "£15,000"),
                    ("Yearly interest", "8.4% variable"),
                    ("Next review", "May 2026"),
                )
            ),
            "Interest is worked out daily on the amount you use and charged monthly. There is no "
            "renewal fee, and your other terms stay the same.",
        ),
    ),
    (
        Scan("IMG_0415.jpg", Mode.GREY, -3.6),
        statement(
            KESTREL,
            "30 April 2025",
            "948.72",
            ("2 Apr", "Payment received, thank you", "-948.72"),
            ("7 Apr", "Invoice KF-20577", "412.80"),
            ("15 Apr", "Invoice KF-20631", "196.20"),
            ("17 Apr", "Credit note, late collection", "-30.00"),
            ("28 Apr", "Invoice KF-20702", "655.44"),
        ),
    ),
    (
        Scan("IMG_0416.jpg", Mode.COLOUR, 1.8, received="21 MAY 2025"),
        letter(
            BRIGHTWATER,
            "BW/M-30817",
            "19 May 2025",
            "We are replacing your water meter",
            "Your meter has reached the end of its working life. We will replace it, free of "
            "charge, with one that sends us its readings, so your bills will no longer be "
            "estimated.",
            Panel(
                (
                    ("Date of visit", "4 June 2025"),
                    ("Arrival", "08:00 to 12:00"),
                    ("Water off for", "About 30 minutes"),
                )
            ),
            "Please keep the stop tap clear. The water may run cloudy afterwards; this is only "
            "air, and clears within a few minutes.",
        ),
    ),
    (
        Scan("fax_0007.tif", Mode.FAX, -1.1),
        letter(
            MERIDIAN,
            "MI/C-11852",
            "27 May 2025",
            "Settlement of your claim",
            "We have assessed your claim for storm damage to the timber store, and accept it in "
            "full.",
            Panel(
                (
                    ("Amount claimed", "£3,960.00"),
                    ("Less excess", "£500.00"),
                    ("We will pay", "£3,460.00"),
                )
            ),
            "Please read the terms on the next page, then sign and return it. Payment will reach "
            "your account within five working days.",
            overleaf=(
                Heading("Terms of settlement"),
                "The payment settles all loss to the roof, gutters and stock of the timber store "
                "from the storm of 9 May 2025. It does not affect any other claim.",
                "Keep the repair invoices for two years. If the repairs uncover further damage, "
                "tell us before the work continues so that we can inspect it.",
                Heading("Acceptance"),
                Panel((("Signed for the policyholder", ""), ("Position", ""), ("Date", ""))),
            ),
        ),
    ),
    (
        Scan("doc_00231.tif", Mode.BILEVEL, 2.3, punched=True),
        delivery_note(
            KESTREL,
            "KF-D-88120",
            "2 June 2025",
            ("PAL-01", "Pallet, kitchen doors, wrapped", 2),
            ("LNG-04", "Bundle, oak handrail, 3.6 m", 3),
            ("CTN-12", "Carton, hinges and runners", 9),
            ("CRT-02", "Crate, glazed panels, fragile", 1),
        ),
    ),
    (
        Scan("doc_00232.tif", Mode.BILEVEL, -0.6, received="06 JUN 2025"),
        delivery_note(
            ALDER,
            "AT-D-5120",
            "5 June 2025",
            ("OAK-27", "European oak boards, kiln dried", 24),
            ("WAL-32", "Walnut boards, waney edge", 6),
            ("PLY-18", "Birch plywood, 18 mm", 10),
            ("DOW-12", "Beech dowel, 12 mm", 50),
            ("VEN-06", "Maple veneer, bundle", 2),
        ),
    ),
    (
        Scan("doc_00233.tif", Mode.BILEVEL, 1.0),
        statement(
            BRIGHTWATER,
            "30 June 2025",
            "126.40",
            ("1 Apr", "Invoice BW-550192", "487.90"),
            ("15 Apr", "Direct debit", "-200.00"),
            ("15 May", "Direct debit", "-200.00"),
            ("4 Jun", "Credit after meter reading", "-14.30"),
            ("16 Jun", "Direct debit", "-200.00"),
        ),
    ),
    (
        Scan("doc_00234.tif", Mode.BILEVEL, -2.8, punched=True),
        letter(
            TIDEWELL,
            "TB/N-0392",
            "16 June 2025",
            "Changes to your account fees",
            "From 1 September we are changing what we charge for business accounts. The new fees "
            "are shown below.",
            Panel((("Monthly fee", "£9.00"), ("Each cheque", "£0.60"), ("Bank transfers", "Free"))),
            "You need do nothing. If you would rather not accept the changes, you may close or "
            "move your account without charge before that date.",
        ),
    ),
    (
        Scan("Image_0020.png", Mode.GREY, 0.8),
        statement(
            ALDER,
            "30 June 2025",
            "1240.80",
            ("3 Jun", "Payment received, thank you", "-1240.80"),
            ("5 Jun", "Invoice AT-7958", "2316.00"),
            ("12 Jun", "Credit note, two split boards", "-88.32"),
            ("24 Jun", "Invoice AT-8011", "604.20"),
        ),
    ),
)
