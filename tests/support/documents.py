"""Small PDF, Word and zip files, built in memory."""

import io
import zipfile

_RELATIONS = "http://schemas.openxmlformats.org/package/2006/relationships"
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def make_pdf(*pages, password=None):
    """Each page is a list of (x, y, font size, text), or of the PDF's own drawing commands."""
    from pypdf import PdfWriter
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def table(**entries):
        return DictionaryObject(
            {
                NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v
                for k, v in entries.items()
            }
        )

    writer = PdfWriter()
    for lines in pages:
        page = writer.add_blank_page(612, 792)
        font = table(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        page[NameObject("/Resources")] = table(Font=table(F1=font))
        content = DecodedStreamObject()
        content.set_data("\n".join(map(_drawn, lines)).encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(stream := io.BytesIO())
    return stream.getvalue()


def _drawn(line):
    if isinstance(line, str):
        return line
    x, y, size, text = line
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET"


def make_zip(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def make_docx(heading, *paragraphs):
    style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    body = "".join(
        f"<w:p>{'' if at else style}<w:r><w:t>{text}</w:t></w:r></w:p>"
        for at, text in enumerate([heading, *paragraphs])
    )
    document = f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
    relation = f'<Relationship Id="r1" Type="{_OFFICE}" Target="word/document.xml"/>'
    return make_zip(
        {
            "_rels/.rels": f'<Relationships xmlns="{_RELATIONS}">{relation}</Relationships>',
            "word/document.xml": document,
        }
    )
