"""Judges the command languages of Redis and MongoDB."""

import re

from tmux_mcp.policy.commands.languages.reading import Reading, worst_of
from tmux_mcp.policy.commands.languages.scripts import read_script
from tmux_mcp.policy.commands.model import CommandClass

_REDIS = {
    CommandClass.DESTRUCTIVE: r"flushall|flushdb|del|unlink|[hx]del|getdel|shutdown|[lx]trim|zremrangeby\w+|replicaof"
    r"|slaveof|swapdb|client kill|cluster (?:reset|forget|flushslots)|(?:script|function) (?:flush|kill|delete)"
    r"|acl deluser|xgroup destroy|debug (?:segfault|reload)|json\.del|ft\.dropindex",
    CommandClass.READ: r"m?get|getrange|getbit|strlen|exists|type|p?ttl|keys|[hsz]?scan|dbsize|info|ping|echo|time|role"
    r"|h(?:m?get|getall|keys|vals|len|exists)|l(?:range|len|index|pos)"
    r"|s(?:members|card|ismember|randmember|inter|union)"
    r"|z(?:(?:rev)?range(?:byscore|bylex)?|card|score|(?:rev)?rank|count)"
    r"|x(?:(?:rev)?range|len|info|read|pending)"
    r"|select|monitor|lastsave|randomkey|object|p?subscribe|pubsub|bitcount|json\.get|quit|exit|help|auth|config get"
    r"|client (?:list|info)|cluster (?:info|nodes|slots|shards)|memory (?:usage|stats|doctor)|slowlog (?:get|len)"
    r"|acl (?:list|whoami|users)|latency (?:latest|history|doctor)",
    CommandClass.WRITE: r"[mhlp]?set\w*|hmset|h?(?:incr|decr)\w*|append|p?expire\w*|persist|[lr]push|b?[lrs]pop"
    r"|[szx]add|getset|getex"
    r"|[lsz]rem|zincrby|publish|rename|copy|(?:bg)?save|bgrewriteaof|config (?:set|rewrite)|json\.set|xack|multi|exec",
}
_MONGO = {
    CommandClass.DESTRUCTIVE: r"drop\w*|delete\w+|remove\w*|findOneAndDelete|shutdownServer|killOp",
    CommandClass.READ: r"find|findOne|count\w*|estimatedDocumentCount|distinct|aggregate|stats|\w+Status|status|version"
    r"|get(?:Collection\w*|Indexes|SiblingDB|Name|Users|Roles)|limit|skip|sort|pretty|toArray|explain|print(?:json)?"
    r"|currentOp|conf|hello|isMaster|ObjectId|ISODate|Date|stringify|forEach|log",
    CommandClass.WRITE: r"insert\w*|update\w*|replaceOne|create\w+|save|findOneAnd(?:Update|Replace)|renameCollection",
}
_EFFECTS = {
    CommandClass.DESTRUCTIVE: "destroys data or ends work",
    CommandClass.READ: "only reads",
    CommandClass.WRITE: "makes changes",
}
_METHOD = re.compile(r"\b(\w++)\s*\(")
_MONGO_HELPER = re.compile(r"\s*+(?:(?:show|use) [\w-]+|exit|quit|it|db)?[\s;]*")


def read_redis(text: str) -> Reading:
    lines = [line.replace('"', "").replace("'", "").lower().split() for line in text.splitlines()]
    return worst_of(_look_up(_REDIS, words[0], " ".join(words[:2])) for words in lines if words)


def read_mongo(text: str) -> Reading:
    readings = [_look_up(_MONGO, method) for method in _METHOD.findall(text)]
    if "$out" in text or "$merge" in text:
        readings.append(Reading(CommandClass.WRITE, "writes a collection"))
    if re.search(r"[\])]\s*\(|`", text) or not (readings or _MONGO_HELPER.fullmatch(text)):
        readings.append(Reading(CommandClass.UNKNOWN, "runs code that may do anything"))
    if any(reading.command_class is CommandClass.UNKNOWN for reading in readings):
        readings.append(read_script(text))
    return worst_of(readings)


def _look_up(patterns: dict[CommandClass, str], *names: str) -> Reading:
    for command_class, pattern in patterns.items():
        for name in names:
            if re.fullmatch(pattern, name):
                return Reading(command_class, f"runs {name}, which {_EFFECTS[command_class]}")
    return Reading(CommandClass.UNKNOWN, f"runs {names[0][:40]}, which is unfamiliar")
