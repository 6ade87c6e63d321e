"""Workbooks from their XML, for what openpyxl would not write."""

from scoring.readers.files import File
from tests.files import zip_file

_KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TARGETS = {"worksheet": "sheet.xml", "sharedStrings": "sharedStrings.xml", "styles": "styles.xml"}


def parts(rows, shared="", styles="", settings=""):
    links = "".join(
        f'<Relationship Id="{kind}" Type="{_KINDS}/{kind}" Target="{target}"/>'
        for kind, target in _TARGETS.items()
    )
    texts = {
        "_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "workbook.xml": f'<workbook xmlns:r="{_KINDS}"><sheets>'
        f'<sheet name="One" r:id="worksheet"/></sheets>{settings}</workbook>',
        "sheet.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "sharedStrings.xml": f"<sst>{shared}</sst>",
        "styles.xml": f"<styleSheet>{styles}</styleSheet>",
    }
    return [File(f"xl/{name}", text.encode()) for name, text in texts.items()]


def from_xml(*arguments, **options):
    return zip_file("a.xlsx", *parts(*arguments, **options))
