"""What a table's rows are about, where no column is plainly their name."""

import polars as pl
import pytest
from small_tables import partition, table

import graphres
from graphres.tables.roles import infer_layout

#: The first value of a line is its true entity.
TABLES = {
    "parts, beside their supplier": """|part_no|description|supplier|price
        a|HX-M8-30|Hex bolt M8 x 30 zinc|Fastco|0.12
        a|HXM830|Bolt, hex, M8x30, zinc|Fastco|0.13
        b|HX-M8-40|Hex bolt M8 x 40 zinc|Fastco|0.14
        c|6204-2RS|Ball bearing 6204 2RS|Rollway|3.40
        d|6205-2RS|Ball bearing 6205 2RS|Rollway|3.90
        e|MIR-L1|Door mirror left|Carline|44.00""",
    "goods, beside their unit": """|description|uom
        a|Copy paper A4 80gsm white|ream
        a|A4 copy paper white 80 gsm|ream
        b|Copy paper A3 80gsm white|ream
        c|Stapler heavy duty|each
        d|Desk lamp LED|each
        e|Ballpoint pen blue|each""",
    "vacancies, beside their employer": """|job_title|company|salary
        a|Senior Data Engineer|Quillsoft Ltd|70000
        a|Sr. Data Engineer|Quillsoft|70000
        b|Junior Data Engineer|Quillsoft Ltd|35000
        c|Warehouse Operative|Whitlock Haulage Ltd|23000
        d|Transport Planner|Whitlock Haulage Ltd|31000""",
    "email addresses, beside their plan": """|email|plan
        a|jo.hart@example.com|free
        a|Jo.Hart@Example.com|pro
        b|jo.hart2@example.com|free
        c|k.mills@example.org|free
        d|j.mills@example.org|free
        e|tariq88@example.net|pro""",
    "phone numbers, beside a flag": """|phone|opt_in
        a|+1 212 555 0101|yes
        a|(212) 555-0101|no
        b|212-555-0102|yes
        c|646 555 0190|yes
        d|718 555 0177|no""",
    "web sites, beside their trade": """|website|industry
        a|https://www.norvale.example|Software
        a|norvale.example/|Software
        b|quillsoft.example|Software
        c|harborbank.example|Banking
        d|finch.example|Software""",
    "homes, beside their agent": """|address|city|beds|agent
        a|14 Larch Lane|Fairview|3|Dana Pruitt
        a|14 Larch Ln|Fairview|3|Luis Ortega
        b|16 Larch Lane|Fairview|3|Dana Pruitt
        c|220 Grant St Apt 2|Brookside|1|Kim Lau
        d|220 Grant St Apt 3|Brookside|1|Kim Lau""",
    "branches, by their brand": """|brand|street|city
        a|Corner Coffee|12 Quay St|Portsea
        a|Corner Coffee|12 Quay Street|Portsea
        b|Corner Coffee|88 High St|Portsea
        c|Bun & Bean|12 Quay St|Portsea
        d|Bun & Bean|1 Terminal Rd|Portsea""",
    "tickets, beside their customer": """|subject|customer
        a|Export to CSV times out|Norvale
        a|Export to CSV times out.|Norvale
        b|Invoice shows the wrong tax rate|Norvale
        c|Dashboard loads very slowly|Finch
        d|Mobile app crashes on launch|Finch""",
    "doctors, beside their clinic": """|Practice|Doctor
        a|Lakeside Clinic Ltd|Dr. Ann Poe
        a|Lakeside Clinic Ltd|Ann Poe
        b|Lakeside Clinic Ltd|Dr. Peter Mehta
        c|Lakeside Clinic Ltd|Dr. Laura Fox
        d|Harbor Heart Center|Dr. Oscar Haddad
        e|Harbor Heart Center|Dr. Susan Kim""",
    "variants, under headers that say nothing": """|Title|Option1|Option2|Price
        a|Fjell Hoodie|Navy|S|58
        a|FJELL HOODIE|Navy|S|53
        b|Fjell Hoodie|Navy|M|58
        c|Fjell Hoodie|Navy|XL|58
        d|Fjell Hoodie|Black|S|58
        e|Tarn Chino|Black|M|40""",
    "events, though they have a price": """|event|venue|when|price
        a|The Paper Herons|Garza Theatre|2026-12-21|19
        a|The Paper Herons|Garza Theatre|21 Dec 2026|
        b|The Paper Herons|Garza Theatre|2026-02-14|19
        c|Tin Orchard|Forbes Hall|2026-03-06|25""",
    "households in Turkish": """|name|address|phone
        a|Zeynep Arslan|14 Mihrab Road|555-343-1000
        a|Zeynep Arslan|208 Duran Street|555-343-1000
        b|Mehmet Arslan|14 Mihrab Road|555-343-1000
        c|Hakan Sezer|9 Okanay Lane|555-344-2000
        d|Burcu Sezer|9 Okanay Lane|555-344-2000""",
    "households in Chinese": """|name|address|phone
        a|王建国|辽阳路12号|555-345-3000
        a|王建国|辽阳路12号|
        b|王玉|辽阳路12号|555-345-3000
        c|张秀英|太原街8号|555-346-4000
        d|张梅|太原街8号|555-346-4000""",
    "households in Korean": """|name|address|phone
        a|김지민|서초대로 201|555-347-5000
        a|김 지민|서초대로 201|555-347-5000
        b|김태호|서초대로 201|555-347-5000
        c|고은서|역삼로 76|555-348-6000
        d|고옥자|역삼로 76|555-348-6000""",
    "a group of firms, one without its legal form": """|company|address
        a|Hill Media Ltd|9 Trevor Road
        a|Hill Media|9 Trevor Road
        b|Hill Media Finance Ltd|9 Trevor Road
        b|HILL MEDIA FINANCE LIMITED|9 Trevor Road
        c|Hill Media (UK) Ltd|9 Trevor Road
        d|Burton Steel Ltd|2 Sharp Lane""",
    "suppliers, beside what they sold": """|supplier|phone|sku|description
        a|Fastco Fixings Ltd|555-340-1000|HX-830|Hex bolt M8 x 30 zinc
        a|Fastco Fixings|555-340-1000|WS-804|Flat washer 8 mm
        b|Rollway Bearings Ltd|555-341-2000|HX-830|Hex bolt M8 x 30 zinc
        c|Carline Spares Ltd|555-342-3000|MR-101|Door mirror left""",
}


@pytest.mark.parametrize("case", TABLES)
def test_rows_are_matched_by_what_they_are_about(case):
    header, *lines = (line.strip().split("|") for line in TABLES[case].splitlines())
    rows = pl.DataFrame([line[1:] for line in lines], schema=header[1:], orient="row").with_row_index("id")
    found = graphres.resolve(rows, in_memory=True, quiet=True).table["entity"]
    assert partition(found) == partition(line[0] for line in lines)


def test_item_numbers_that_the_duplicates_never_share_are_no_evidence():
    rows = table("products", 300, duplicates=0)
    rows = pl.concat([rows, rows[:60].with_columns(pl.col("title").str.to_uppercase())]).with_row_index("id")
    rows = rows.with_columns(item_no=pl.col("id") * 7919 % 100_003 + 100_000)
    found = graphres.resolve(rows.drop("entity"), in_memory=True, quiet=True).table["entity"]
    assert partition(found) == partition(rows["entity"])


def test_dates_of_two_files_are_one_attribute_in_any_spelling(task_of):
    rows = table("people", 200, duplicates=0)
    born = pl.col("born").str.to_date().dt
    files = [rows.select("name", date=born.strftime("%d/%m/%Y")), rows.select("name", dob=born.strftime("%Y%m%d"))]
    task = task_of(
        pl.concat([one.with_columns(source=at) for at, one in enumerate(files)], how="diagonal"), source="source"
    )
    assert ["date", "dob"] in [
        attribute.columns for attribute in infer_layout(task.references, task.settings).attributes
    ]
