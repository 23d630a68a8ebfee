"""Word documents, which is also how Google Docs exports."""

import io
import zipfile
from xml.etree import ElementTree

import mammoth

from kbgit.features.ingest.readers.archive import open_zip
from kbgit.features.ingest.readers.document import Blob, Document, Unreadable
from kbgit.features.ingest.readers.equations import as_latex, local_name
from kbgit.features.ingest.readers.html import convert
from kbgit.features.ingest.readers.plain import title_of
from kbgit.wiki.change import counted

OLE_MAGIC = b"\xd0\xcf\x11\xe0"

_TEXT_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_LOST_OBJECT = "(an embedded object that was not read)"


def read(blob: Blob) -> list[Document]:
    if blob.data.startswith(OLE_MAGIC):
        raise Unreadable(
            "it is an old-format or password-protected Office file",
            "save it without a password, as .docx or PDF, or a message as .eml",
        )
    html = mammoth.convert_to_html(
        _with_equations_as_text(blob.data),
        style_map="p[style-name='Title'] => h1:fresh",
        convert_image=lambda image: [],
    ).value
    _, text = convert(html)
    warnings = []
    if lost := text.count(_LOST_OBJECT):
        objects = counted(lost, "embedded object")
        warnings.append(f"{objects}, such as an old-style equation or a sheet, could not be read.")
    return [Document(title_of(text, blob), text, blob.origin, "docx", warnings=tuple(warnings))]


def _with_equations_as_text(data: bytes) -> io.BytesIO:
    """Return the file with text in place of equations and objects, which mammoth passes over."""
    rewritten = io.BytesIO()
    with open_zip(data) as original, zipfile.ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(original.namelist()):
            content = original.read(name)
            if name in _TEXT_PARTS and (b"oMath" in content or b"OLEObject" in content):
                content = _rewritten_part(content)
            copy.writestr(name, content)
    return rewritten


def _rewritten_part(xml: bytes) -> bytes:
    root = ElementTree.fromstring(xml)
    word = root.tag.removesuffix(local_name(root))  # Its namespace, in braces.
    for element in list(root.iter()):
        name = local_name(element)
        if name == "oMathPara":
            element.tag = f"{word}smartTag"  # A wrapper whose content mammoth reads.
        elif name in ("oMath", "object"):
            text = f"${as_latex(element)}$" if name == "oMath" else _LOST_OBJECT
            element.clear()
            element.tag = f"{word}r"
            ElementTree.SubElement(element, f"{word}t").text = text
    return bytes(ElementTree.tostring(root))
