"""Small valid files for the mutations to start from. All their content is invented."""

import io
import struct
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

LAYOUTS = Path(__file__).parents[1] / "pipelines" / "sources" / "layouts"
REVIEWS = [
    {
        "product_id": f"p{number % 2}",
        "review_id": f"r{number}",
        "title": f"Kettle {number}",
        "text": f"<p>Boils {number} cups &amp; <b>pours</b> well</p>",
        "rating": f"{number % 5 + 1}",
        "date": f"2024-03-0{number + 1}",
        "votes": f"{number}",
        "photos": f'[{{"url": "https://photos.invalid/{number}.jpg"}}]',
        "language": "en",
        "status": "approved",
    }
    for number in range(6)
]
PRODUCTS = [
    {"asin": f"p{number}", "main_cat": "Home", "title": "Kettle", "description": "['Steel']", "feature": "['Quiet']"}
    | {"image": "a.jpg", "category": "[['Home', 'Tea']]"}
    for number in range(2)
]
MRHP = {
    "prd": [{"product_id": "p", "name": "Mug", "description": "Holds tea", "img_url": '["photos.invalid/p.jpg"]'}],
    "rvw": [{"review_id": f"r{number}", "content": "A good mug", "img_url": "[]"} for number in range(2)],
    "rel": [{"product_id": "p", "review_id": f"r{number}", "upvotes": number} for number in range(2)],
}
OVERRIDES = [["product_id", "review_id", "action", "position"], ["p", "r1", "pin", "2"], ["p", "r2", "hide", ""]]
LEXICONS = {
    "inquirer": b"Entry,Source,Positiv,Negativ\nGOOD#1,H4,Positiv,\nBAD,H4,,Negativ\n",
    "nrc": b"good\tjoy\t1\nbad\tanger\t1\nbad\tjoy\t0\n",
    "mpqa": b"type=strongsubj word1=good priorpolarity=positive\ntype=weaksubj word1=bad priorpolarity=negative\n",
}
OFFICE = "http://schemas.openxmlformats.org"


def layouts(*endings: str) -> list[Path]:
    return sorted(path for path in LAYOUTS.iterdir() if path.suffix in endings and path.name != "expected.csv")


def grid_of(rows: list[dict[str, str]]) -> list[list[str]]:
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def zipped(members: dict[str, bytes], packing: int = zipfile.ZIP_DEFLATED) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, packing)  # A ZipInfo has a fixed date.
    return content.getvalue()


def workbook_parts(grid: list[list[str]]) -> dict[str, bytes]:
    """Written here since a library would refuse the odd cells, and would stamp the file with the time."""
    texts, rows = [], []
    for number, row in enumerate(grid, start=1):
        cells = []
        for place, cell in enumerate(row):
            name = f' r="{chr(ord("A") + place)}{number}"' if place < 26 else ""
            if cell.isdigit():
                cells.append(f'<c{name} s="{number % 2}"><v>{cell}</v></c>')
            else:
                cells.append(f'<c{name} t="s"><v>{len(texts)}</v></c>')
                texts.append(f"<si><t>{escape(cell)}</t></si>")
        rows.append(f'<row r="{number}">{"".join(cells)}</row>')
    main = f'xmlns="{OFFICE}/spreadsheetml/2006/main"'
    kinds = f"{OFFICE}/officeDocument/2006/relationships"
    relation = f'<Relationships xmlns="{OFFICE}/package/2006/relationships"><Relationship Id="r1" Type="{kinds}'
    parts = {
        "_rels/.rels": f'{relation}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
        "xl/_rels/workbook.xml.rels": f'{relation}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/workbook.xml": f'<?xml version="1.0" encoding="UTF-8"?><workbook {main} xmlns:r="{kinds}">'
        '<sheets><sheet name="reviews" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/styles.xml": f'<styleSheet {main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
        "xl/sharedStrings.xml": f'<sst {main} uniqueCount="{len(texts)}">{"".join(texts)}</sst>',
        "xl/worksheets/sheet1.xml": f'<worksheet {main}><dimension ref="A1:J7"/>'
        f"<sheetData>{''.join(rows)}</sheetData></worksheet>",
    }
    return {name: part.encode(errors="replace") for name, part in parts.items()}


def vector_files() -> dict[str, bytes]:
    words = [b"the", b"lid", b"</s>"]
    text = b"".join(word + b" 0.5 -1\n" for word in words)
    vector = struct.pack("<2f", 0.5, -1)
    # Two dimensions, hierarchical softmax, and four buckets for n-grams of three to six letters.
    fasttext = struct.pack("<14id3i2q", 793712314, 12, 2, 5, 5, 1, 5, 1, 1, 1, 4, 3, 6, 100, 1e-4, 3, 3, 0, 9, -1)
    fasttext += b"".join(word + struct.pack("<xqb", 3, 0) for word in words)
    fasttext += b"".join(struct.pack("<?2q", False, rows, 2) + vector * rows for rows in (7, 3))
    return {
        "glove.txt": text,
        "word2vec.vec": b"3 2\n" + text,
        "word2vec.bin": b"3 2\n" + b"".join(word + b" " + vector + b"\n" for word in words),
        "fasttext.bin": fasttext,
    }
