"""Addresses that open a platform's own app. Making one needs no adapter, and no SDK."""

from urllib.parse import urlencode, urlsplit

from memory.keys import Person


def feishu_client(domain: str) -> str:
    is_lark = (urlsplit(domain).hostname or "").endswith("larksuite.com")
    return f"https://applink.{'larksuite.com' if is_lark else 'feishu.cn'}/client"


def direct_chat_with(person: Person, feishu_domain: str) -> str | None:
    return {
        "slack": f"https://slack.com/app_redirect?{urlencode({'channel': person.id})}",
        "feishu": f"{feishu_client(feishu_domain)}/chat/open?{urlencode({'openId': person.id})}",
    }.get(person.platform)
