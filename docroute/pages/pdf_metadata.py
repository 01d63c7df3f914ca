"""The metadata of a split part: its PDF/A level and colour intent, and nothing descriptive.

The title, author, keywords, thumbnails and invoice data of a stack may be any sender's.
"""

from lxml import etree
from pikepdf import Name, Pdf, Stream

from docroute.pages.pdf_objects import copy_value

_PDFA_NAMESPACE = "http://www.aiim.org/pdfa/ns/id/"
_PDFA_PROPERTIES = ("part", "conformance", "rev", "amd", "corr")
# Level A requires the structure tree, and level F the attachments. A part has neither.
_REDUCED_CONFORMANCE = {"A": "B", "F": ""}
_PACKET = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:pdfaid="{namespace}">{properties}</rdf:Description>
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def copy_catalog_entry(part: Pdf, source: Pdf, key: str) -> bool:
    """Copy `key` from the catalog of `source` to that of `part`; return whether it was there."""
    if (value := source.Root.get(key)) is not None:
        part.Root[key] = copy_value(part, source, value)
    return value is not None


def copy_conformance(part: Pdf, source: Pdf) -> None:
    """Give `part` the output intents, language and PDF/A identification of `source`."""
    for key in ("/OutputIntents", "/Lang"):
        copy_catalog_entry(part, source, key)
    if values := _read_pdfa_identification(source):
        properties = "".join(f"<pdfaid:{k}>{v}</pdfaid:{k}>" for k, v in values.items())
        packet = _PACKET.format(namespace=_PDFA_NAMESPACE, properties=properties)
        part.Root.Metadata = part.make_stream(packet.encode(), Type=Name.Metadata, Subtype=Name.XML)


def _read_pdfa_identification(pdf: Pdf) -> dict[str, str]:
    """Return the `pdfaid` properties that hold for a part of `pdf`; none if its XMP is invalid."""
    if not isinstance(metadata := pdf.Root.get("/Metadata"), Stream):
        return {}
    try:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
        root = etree.fromstring(metadata.read_bytes().strip(b"\0 \r\n"), parser)
    except etree.XMLSyntaxError:
        return {}
    values = {}
    for name in _PDFA_PROPERTIES:
        query = f"string(//pdfaid:{name} | //@pdfaid:{name})"
        value = str(root.xpath(query, namespaces={"pdfaid": _PDFA_NAMESPACE})).strip()
        value = _REDUCED_CONFORMANCE.get(value, value)
        if value.replace(":", "").isalnum():
            values[name] = value
    return values
