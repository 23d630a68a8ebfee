"""Word documents, which is also how Google Docs exports."""

import io

import mammoth

from kbgit.features.ingest.readers.archive import open_zip
from kbgit.features.ingest.readers.document import Blob, Document, Unreadable
from kbgit.features.ingest.readers.html import convert
from kbgit.features.ingest.readers.plain import title_of

OLE_MAGIC = b"\xd0\xcf\x11\xe0"


def read(blob: Blob) -> list[Document]:
    if blob.data.startswith(OLE_MAGIC):
        raise Unreadable(
            "it is an old-format or password-protected Office file",
            "save it as .docx without a password",
        )
    open_zip(blob.data).close()  # Checks what it unpacks to.
    html = mammoth.convert_to_html(
        io.BytesIO(blob.data),
        style_map="p[style-name='Title'] => h1:fresh",
        convert_image=lambda image: [],
    ).value
    _, text = convert(html)
    return [Document(title_of(text, blob), text, blob.origin, "docx")]
