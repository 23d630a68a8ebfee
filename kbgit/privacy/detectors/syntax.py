"""Secrets that the syntax around them gives away: in addresses, headers, commands and settings."""

import re
from collections.abc import Iterator

from kbgit.privacy.detectors.names import stands_for_a_secret

_VALUE = r"""(?P<value>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`]++)"""
_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
# Kind, cues of which the text must hold one for the pattern to be worth running, and pattern.
_BY_SYNTAX = (
    # The last @ ends the password, which people paste without escaping.
    ("url-password", ["://"],
     r"://[^\s/:@\"'`]{0,100}+:(?!\d{1,5}[/?#])(?P<value>[^\s\"'`]{1,200})@[\w\[]"),
    # A data source name has no scheme: `user:password@tcp(host)/db`, `user/password@service`.
    ("url-password", ["@tcp", "@unix(", "@(", "@/"],
     r":(?<=\w:)(?!//)(?P<value>[^\s\"'`]{1,200}?)"
     r"(?<!/)@(?:(?:tcp[46]?|unix)?\([\w/\[:]|/\w++(?![./-]))"),
    ("url-password", ["@"],
     r":(?<=\w:)(?!//)(?P<value>[^\s\"'`@/]{5,200}+)"
     r"@(?!sha\d)(?:[a-z][\w.-]{0,200}+|\d++(?:\.\d++){3})(?::\d{2,5}\b|/\w++(?![./-]))"),
    ("url-password", ["sqlplus ", "jdbc:oracle", "expdp ", "impdp "],
     r"(?:\b(?:sqlplus|expdp|impdp) (?:-\w+ ){0,3}|jdbc:oracle:\w{3,4}:)"
     r"\w{1,60}/(?P<value>[^\s@]++)"),
    ("url-token", ["://"], r"://(?P<value>[\w-]{24,200}+)@[\w\[]"),
    ("url-signature", ["sig=", "signature="],
     r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=(?P<value>[\w%+/=-]{20,}+)"),
    ("authorization", ["authorization"],
     r"(?i:authorization)\\?[\"']?\]?\s{0,3}[:=,]\s{0,3}\\?[\"']?"
     r"(?i:basic|bearer|token|apikey|bot) (?P<value>[\w.~+/=-]{8,}+)"),
    ("bearer-token", ["bearer "], r"[Bb]earer (?=[\w.~+/=-]{0,40}\d)(?P<value>[\w.~+/=-]{16,}+)"),
    ("cookie", ["cookie: "],
     r"(?i:cookie): (?P<value>[\w.-]{1,60}+=[^\s;\"'`]{8,}+(?:; ?[^\s;\"'`]++)*+)"),
    ("command-password", [" -p"], rf"\b(?:mysql|mariadb)\w{{0,5}} {_COMMAND}(?<= )-p{_VALUE}"),
    ("command-password", [" -p"],
     rf"\b(?:sshpass|(?:docker|podman|az|oc|cf|registry|skopeo) login) "
     rf"{_COMMAND}(?<= )-p ?{_VALUE}"),
    ("command-password", ["redis-cli"], rf"\bredis-cli {_COMMAND}(?<= )-a {_VALUE}"),
    ("command-password", ["curl "],
     rf"\bcurl {_COMMAND}(?<= )(?:-[sSLkfiv]{{0,4}}[uU]|--(?:proxy-)?user)"
     rf"[ =]?[^\s:]{{0,80}}:{_VALUE}"),
    ("command-password", [" -a ", " --auth "],
     rf"(?<![^\s(])(?:https?|xh) {_COMMAND}(?<= )(?:-a|--auth) [^\s:]{{1,80}}:{_VALUE}"),
    ("cookie", ["curl "],
     rf"\bcurl {_COMMAND}(?<= )(?:-b|--cookie) [\"']?[\w.-]{{1,60}}=(?P<value>[^\s\"';]{{8,}}+)"),
    ("command-password", ["ldap", "security add-"],
     rf"\b(?:ldap[a-z]{{3,7}}|security add-\w{{1,10}}-password) {_COMMAND}(?<= )-w {_VALUE}"),
    ("command-password", ["smbclient ", "rpcclient ", "lftp "],
     rf"\b(?:smbclient|rpcclient|lftp) {_COMMAND}(?<= )-[Uu] ?[^\s%,]{{1,80}}[%,]{_VALUE}"),
    ("command-password", ["7z", "rar "], rf"\b(?:7z[az]?|(?:un)?rar) {_COMMAND}(?<= )-p{_VALUE}"),
    ("command-password", ["openssl "], rf"\bopenssl {_COMMAND}(?<= )-[kK] {_VALUE}"),
    ("command-password", [" -password "], rf" -(?i:password) (?![-(]|pass:|env:|file:){_VALUE}"),
    ("command-password", ["-securestring "],
     rf"(?i:ConvertTo-SecureString (?:-String )?)(?=[\"']){_VALUE}"),
    ("command-password", ["rabbitmqctl ", "net user ", "mysqladmin "],
     rf"\b(?:(?:rabbitmqctl (?:add_user|change_password)|net user) [\w.@-]++"
     rf"|mysqladmin {_COMMAND}(?<= )password) (?![/-]){_VALUE}"),
    ("command-password", ["vault login "], r"\bvault login (?P<value>[\w.]*\d[\w.-]{6,}+)"),
    ("command-password", ["config set ", "configure set ", "config --"],
     r"\bconfig(?:ure)?(?: set| --global| --local) \S{0,80}?"
     rf"(?i:password|secret|secret_access_key|token|api[_-]?key|_auth) (?=\S*\d){_VALUE}"),
    ("command-password", ["chpasswd"],
     r"\becho [\"']?[\w.-]{1,40}:(?P<value>[^\s\"']++)[\"']? ?\| ?(?:sudo )?chpasswd"),
    ("command-password", ["setx ", "setenv ", "set -"],
     rf"\b(?:setx|setenv|set -[gU]?x) \w{{0,60}}(?:PASSWORD|SECRET|TOKEN|_KEY) {_VALUE}"),
    ("command-password", ["mongo", "cqlsh ", "cypher-shell "],
     rf"\b(?:mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell) "
     rf"{_COMMAND}(?<= )-p {_VALUE}"),
    ("command-password", ["sqlcmd ", "zip ", "mosquitto_", "ipmitool "],
     rf"\b(?:sqlcmd|(?:un)?zip|mosquitto_[ps]ub|ipmitool) {_COMMAND}(?<= )-P {_VALUE}"),
    ("command-password", ["ssh-keygen "],
     rf"\bssh-keygen {_COMMAND}(?<= )-[NP] (?![\"']{{2}}){_VALUE}"),
    ("command-password", ["htpasswd "],
     rf"\bhtpasswd -[aci-zA-Z]{{0,3}}b[cB]{{0,2}} \S++ \S++ {_VALUE}"),
    ("command-password", [" pass:"], rf" -pass(?:in|out|word)? pass:{_VALUE}"),
    ("command-password", ["-storepass ", "-keypass "], rf" -(?:store|key)pass {_VALUE}"),
    ("command-password", ["--password-stdin", "sudo -s", "--with-token", "--passphrase-fd"],
     rf"\b(?:echo|printf) (?:-n )?{_VALUE} ?\|{_COMMAND}"
     r"(?:--password-stdin|sudo -S|--with-token|--passphrase-fd)"),
    ("command-password", ["gh secret set "],
     rf"\bgh secret set {_COMMAND}(?<= )(?:--body|-b) {_VALUE}"),
    ("password", ["requirepass ", "masterauth "],
     rf"(?m)(?:^[ \t]{{0,20}}|--)(?:requirepass|masterauth) {_VALUE}(?=[ \t]*+\r?$| --)"),
    ("password", ["psk="], rf"(?m)^[ \t]{{0,20}}(?:wpa_)?psk={_VALUE}\r?$"),
    ("pgpass-password", [":5432:"],
     r"(?m)^[\w.*-]{1,100}:5432:[\w*-]++:[\w-]++:(?P<value>\S++)\r?$"),
    ("password", ["define("],
     r"\bdefine\( ?['\"]\w{0,60}(?:PASSWORD|_PASS|SECRET)['\"], ?['\"](?P<value>[^'\"\n]{3,200})"),
    ("password", ["auth=(", "basicauth("],
     r"(?:\bauth=|BasicAuth)\(['\"][^'\"\n]{1,80}['\"], ?['\"](?P<value>[^'\"\n]{3,200})['\"]\)"),
    ("password", [" / "],
     r"(?i:login|creds|credentials)(?: is| are|:) [\w.@-]{2,60} / "
     r"(?P<value>(?=[^\s\d]{0,60}\d)[^\s\"'`]{5,60}[\w!])"),
    ("password", ["login as ", "log in as ", "signin as ", "sign in as "],
     r"(?i:(?:log|sign) ?in as) [\w.@-]{2,60} (?:with|/) "
     r"(?P<value>(?=[^\s\d]{0,60}\d)(?=\d{0,60}[A-Za-z])[^\s\"'`]{7,60}[\w!])"),
    ("pin", ["pin is ", "pin: ", "pin code"], r"\bPIN(?: code)?(?: is|:) (?P<value>\d{4,8})\b"),
    ("sql-password", ["identified by ", "password '"],
     r"(?:(?i:identified by|with password)|PASSWORD) (?P<value>'[^'\n]++'|\"[^\"\n]++\")"),
    # Values with spaces, which only their surroundings delimit.
    ("password", [";password=", ";pwd="], r"(?i:;(?:password|pwd))=(?P<value>[^;\n\"'`]{3,80});"),
    ("password", ["password: |", "password: >"],
     r"(?i:password): [|>]-?\r?\n[ \t]++(?P<value>[^\r\n]++)"),
    ("password", ["_password |", "_secret |", "_token |", "_key |"],
     r"\| \w{1,60}_(?:PASSWORD|SECRET|TOKEN|API_KEY) \| (?P<value>(?=[^\s|]*\d)[^\s|]{6,}+) \|"),
    # A shell word goes on through quotes and escapes, and over a continued line.
    ("password", ["export "],
     r"\bexport \w{0,60}(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|SECRET)="
     r"(?:\\\r?\n ?)?(?P<value>(?:\\ |[^\s\"'`\\;]|(?<=\w)[\"'](?=\w))++)(?<![.,)])"),
    ("netrc-password", ["password "], r"\blogin \S{1,100}\s{1,20}password (?P<value>\S++)"),
)  # fmt: skip
CUES = frozenset(cue for _, cues, _ in _BY_SYNTAX for cue in cues)


def secrets_by_syntax(text: str, cues: set[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each secret in a text that holds these `cues`."""
    for kind, needed, pattern in _BY_SYNTAX:
        if cues.isdisjoint(needed):
            continue
        for match in re.finditer(pattern, text):
            value = match["value"].strip("\"'")
            if "[REDACTED]" not in value and not stands_for_a_secret(value):
                yield *match.span("value"), kind
