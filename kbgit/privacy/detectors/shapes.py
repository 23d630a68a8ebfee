"""Secrets that can be recognised by their shape alone. A new provider is one line.

Each is one word of at least 17 characters. No pattern can scan a long stretch and then fail, so
matching takes linear time.
"""

import re

_B = "[A-Za-z0-9]"
_U = "[A-Za-z0-9_-]"
_H = "[0-9a-f]"

TOKEN_SHAPES = {
    "anthropic-key": rf"sk-ant-{_U}{{16,}}+",
    "openai-key": rf"sk-(?:(?:proj|svcacct|admin|or-v1|lf)-{_U}{{16,}}+|{_B}{{20,}}+)",
    "github-token": rf"gh[pousr]_{_B}{{20,}}+",
    "github-fine-grained-token": r"github_pat_\w{20,}+",
    "gitlab-token": rf"gl(?:pat|ptt|rt|dt|cbt|soat|oas)-{_U}{{16,}}+(?:\.{_B}++)*+",
    "aws-key-id": r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b",
    "aws-bedrock-key": r"ABSK[A-Za-z0-9+/]{60,}+=*+",
    "google-key": rf"AIza{_U}{{30,}}+",
    "google-access-token": rf"ya29\.{_U}{{20,}}+(?:\.{_U}++)*+",
    "google-client-secret": rf"GOCSPX-{_U}{{20,}}+",
    "google-refresh-token": rf"1//0{_U}{{40,}}+",
    "google-sign-in-code": rf"4(?:/|%2F)[01]A{_U}{{40,}}+",
    "slack-token": rf"x(?:ox[abeoprs](?:\.xox[bp])?|app)-\d{_U}{{10,}}+",
    "slack-webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/[A-Za-z0-9/]{20,}+",
    "discord-webhook": rf"discord(?:app)?\.com/api/webhooks/\d{{5,25}}/{_U}{{20,}}+",
    "stripe-key": rf"sk_(?:live|test)_{_B}{{16,}}+",
    "stripe-restricted-key": rf"rk_(?:live|test)_{_B}{{16,}}+",
    "webhook-secret": r"whsec_[A-Za-z0-9+/]{20,}+=*+",
    "npm-token": rf"npm_{_B}{{30,}}+",
    "pypi-token": rf"pypi-Ag{_U}{{30,}}+",
    "rubygems-key": rf"rubygems_{_H}{{40,}}+",
    "docker-token": rf"dckr_[po]at_{_U}{{20,}}+",
    "huggingface-token": rf"hf_{_B}{{30,}}+",
    "groq-key": rf"gsk_{_B}{{30,}}+",
    "xai-key": rf"xai-{_B}{{40,}}+",
    "perplexity-key": rf"pplx-{_B}{{40,}}+",
    "replicate-token": rf"r8_{_B}{{30,}}+",
    "langsmith-key": r"lsv2_(?:pt|sk)_\w{30,}+",
    "sendgrid-key": rf"SG\.{_U}{{16,40}}\.{_U}{{20,}}+",
    "twilio-key": rf"SK{_H}{{32}}\b",
    "mailgun-key": rf"key-{_H}{{32}}\b",
    "shopify-token": rf"shp(?:at|ca|pa|ss)_{_B}{{30,}}+",
    "square-token": rf"sq0(?:atp|csp)-{_U}{{20,}}+",
    "digitalocean-token": rf"do[por]_v1_{_H}{{40,}}+",
    "databricks-token": rf"dapi{_H}{{32}}(?:-\d)?",
    "vault-token": rf"hv[sbr]\.{_U}{{20,}}+",
    "doppler-token": rf"dp\.(?:pt|st|sa|ct)\.(?:[\w-]{{1,40}}\.)?{_B}{{30,}}+",
    "linear-key": rf"lin_api_{_B}{{30,}}+",
    "notion-token": rf"ntn_{_B}{{30,}}+",
    "atlassian-token": r"AT[AC]TT3[\w=-]{40,}+",
    "figma-token": rf"figd_{_U}{{30,}}+",
    "postman-key": rf"PMAK-{_U}{{40,}}+",
    "grafana-token": r"gl(?:sa|c)_[\w+/=]{30,}+",
    "sentry-token": r"sntry[su]_[\w+/=]{30,}+",
    "new-relic-key": r"NRAK-[A-Z0-9]{27}\b",
    "supabase-key": rf"sb(?:p|_secret)_{_U}{{24,}}+",
    "planetscale-token": r"pscale_(?:tkn|pw|oauth)_[\w=.-]{30,}+",
    "shippo-token": rf"shippo_(?:live|test)_{_H}{{40}}",
    "duffel-token": r"duffel_(?:live|test)_[\w=-]{40,}+",
    "brevo-key": rf"xkeysib-{_H}{{64}}-{_B}++",
    "flutterwave-key": rf"FLWSECK(?:_TEST)?-{_B}{{12,}}+(?:-X)?",
    "gitlab-runner-token": rf"GR1348941{_U}{{20,}}+",
    "alibaba-key-id": rf"LTAI{_B}{{20}}\b",
    "netlify-token": rf"nfp_{_B}{{30,}}+",
    "pulumi-token": rf"pul-{_H}{{40}}\b",
    "tailscale-key": rf"tskey-{_U}{{24,}}+",
    "1password-token": r"ops_eyJ[\w+/=-]{40,}+",
    "age-key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    "password-hash": r"\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}",
    # The lookbehind keeps a long run of "eyJ" from being scanned once for each of them.
    "jwt": rf"eyJ(?<![\w-]eyJ){_U}{{8,}}+\.{_U}{{2,}}+(?:\.{_U}++){{1,3}}",
}

# Shapes that do not start with a literal. Each has a bounded length.
LOOSE_SHAPES = {
    "telegram-token": rf"(?<!\d)\d{{8,10}}:AA{_U}{{33}}",
    "discord-token": rf"\b[MNO]{_U}{{23,27}}\.{_U}{{6}}\.{_U}{{27,40}}",
    "terraform-token": rf"\b{_B}{{14}}\.atlasv1\.[\w=-]{{60,90}}",
    "azure-client-secret": r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}",
}

# The plain characters that a pattern opens with, less one that a quantifier makes optional.
_OPENING = re.compile(r"^[\w-]*(?![?*{])")
_OPENINGS = {shape: _OPENING.findall(shape)[0] for shape in TOKEN_SHAPES.values()}


def has_token_shape(text: str) -> bool:
    """Return whether one of `TOKEN_SHAPES` is in the text. It compiles only those that could be."""
    likely = (shape for shape, opening in _OPENINGS.items() if opening in text)
    return any(re.search(shape, text, re.ASCII) for shape in likely)
