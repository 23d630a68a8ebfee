"""Single messages and mbox exports, as one document for each thread."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart

from kbgit.features.ingest.readers.cleaning import clean, clean_text
from kbgit.features.ingest.readers.document import Blob, Document, Unreadable
from kbgit.features.ingest.readers.html import convert

# The mailbox module reads only from a path, and an export may come from an archive or stdin.
_SEPARATOR = re.compile(rb"^From \S+ .*\d\d:\d\d.*\n", re.MULTILINE)
_REPLY_PREFIX = re.compile(r"^(\s*(re|fwd?|aw|sv)\s*:\s*)+", re.IGNORECASE)
_QUOTE = re.compile(r"(?:^On .*\n?.*wrote:\s*\n)?(?:^>.*\n?)+", re.MULTILINE)


def read(blob: Blob) -> list[Document]:
    data = blob.data
    if not data[:1].isascii():  # An editor has saved it again, with a byte order mark.
        data = clean_text(data).encode()
    data = re.sub(rb"\r*\n|\r", b"\n", data)
    is_mailbox = bool(_SEPARATOR.match(data))
    threads = _messages_by_subject(_SEPARATOR.split(data) if is_mailbox else [data])
    if not threads:
        raise Unreadable("it holds no mail messages", "export them as .eml or .mbox")
    documents = []
    for subject, messages in threads.items():
        origin = f"{blob.origin}#{subject}" if is_mailbox else blob.origin
        documents.append(Document(subject, _thread(subject, messages), origin, "mail"))
    return documents


def _messages_by_subject(messages: list[bytes]) -> dict[str, list[EmailMessage]]:
    threads: dict[str, list[EmailMessage]] = {}
    for raw in filter(bytes.strip, messages):
        unescaped = re.sub(rb"(?m)^>(>*From )", rb"\1", raw.lstrip())
        message = email.message_from_bytes(unescaped, policy=email.policy.default)
        if message["from"] or message["subject"]:
            subject = _REPLY_PREFIX.sub("", clean(str(message["subject"] or ""))).strip()
            threads.setdefault(subject or "(no subject)", []).append(message)
    return threads


def _thread(subject: str, messages: list[EmailMessage]) -> str:
    parts = [f"# {subject}"]
    for position, message in enumerate(messages):
        shown = list(_shown_parts(message))
        text = "\n\n".join(_text(part).strip("\n") for part in shown if _is_text(part))
        if position:  # A reply quotes what the thread already has.
            text = _QUOTE.sub("", text)
        sender = ", ".join(clean(str(message[name])) for name in ("from", "date") if message[name])
        parts += [f"## {sender or 'Message'}", text.split("\n-- \n")[0].strip()]
        if names := [_name(part) for part in shown if not _is_text(part)]:
            parts.append(f"Attachments, not read: {', '.join(names)}")
    return "\n\n".join(parts)


def _shown_parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """Yield the texts and attachments, in order. Of the alternatives for one text, one is read."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    is_choice = part.get_content_subtype() == "alternative"
    for inner in part.iter_parts():
        yield from (each for each in _shown_parts(inner) if not (is_choice and _is_text(each)))
    if is_choice:
        yield from _chosen_texts(part)


def _chosen_texts(alternatives: MIMEPart) -> list[MIMEPart]:
    """Return the texts of the first alternative that says anything, which is the plainest."""
    for choice in alternatives.iter_parts():
        texts = [part for part in _shown_parts(choice) if _is_text(part)]
        if any(_text(part).strip() for part in texts):
            return texts
    return []


def _is_text(part: MIMEPart) -> bool:
    is_file = part.is_attachment() or bool(part.get_filename())
    return part.get_content_type() in ("text/plain", "text/html") and not is_file


def _name(attachment: MIMEPart) -> str:
    return clean(attachment.get_filename() or f"unnamed {attachment.get_content_type()}")


def _text(part: MIMEPart) -> str:
    payload = part.get_payload(decode=True)
    if not isinstance(payload, bytes):
        return ""
    charset = part.get_content_charset() or ""
    is_seven_bit = charset == "iso-2022-jp"  # Japanese mail, which would pass for UTF-8.
    text = clean(part.get_content()) if is_seven_bit else clean_text(payload, charset)
    if part.get_content_subtype() == "html":
        return convert(text)[1]
    return text
