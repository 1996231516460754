"""Judges SQL, and the backslash and dot commands of its clients."""

import re

from tmux_mcp.policy.commands.languages.reading import Reading, worst_of
from tmux_mcp.policy.commands.model import CommandClass

# Dialects disagree on what quotes and what starts a comment, so a text is read in each way.
_HIDDEN = tuple(
    re.compile(rf"""{dialect}|"[^"]*"|`[^`]*`|/\*(?!!)(?:.*?\*/|.*)""", re.DOTALL)
    for dialect in (
        r"'[^']*'|--(?=\s)[^\n]*",
        r"'(?:[^'\\]|\\.)*+'?|(?:#|--(?=\s))[^\n]*",
        r"'[^']*'|--[^\n]*|\$(\w*+)\$(?:.*?\$\1\$|.*)",
    )
)
_CLIENT_COMMAND = re.compile(r"\\[A-Za-z!?][^\\\n;]*|^[ \t]*\.[a-z].*", re.MULTILINE)
_SHELL_ESCAPE = re.compile(
    r"(?:\\!|^[ \t]*(?:\.shell|\.?system)\s|\\[ogw]\s*\|)(.+)|\bprogram\s+'([^']*)'|^\\.*?`([^`]+)`",
    re.MULTILINE | re.IGNORECASE,
)
_READING_CLIENT_COMMAND = re.compile(
    r"\\(?:d\w*|l|list|c|connect|conninfo|x|q|timing|echo|h|s[fv]|z|pset|a|t|u|encoding|\?)\+?(?:\s.*)?|\\[gGs]\s*"
    r"|\.(?:tables?|schema|fullschema|indexes|indices|databases|dump|headers?|mode|width|show|help|quit|exit|dbinfo)\b.*"
)
_DESTROYS = re.compile(
    r"(?:^|\b(?:begin|then|analyze|loop)\s+|[()]\s*)(drop\b|truncate\b(?!\s*\()|delete\b|dropall\b)"
    r"|^(?!explain|show|grant|revoke).*?\b(drop(?=\s+(?:table|database|schema)\b)"
    r"|delete(?=\s+from\b)|truncate(?=\s+table))"
    r"|^(kill|shutdown|purge|reset\s+(?:master|slave|replica|binary))\b"
    r"|^alter\b.*\b(drop|truncate|delete\s+where)\s(?!\s*(?:not\s+null|default)\b)"
    r"|\b(pg_(?:terminate|cancel)_backend|pg_drop_replication_slot|lo_unlink|drop_chunks)\b"
    r"|^(update)\b(?!.*\bwhere\b)|^(insert\s+overwrite)",
    re.DOTALL,
)
_READS = re.compile(
    r"[(\s]*(?:select|show|describe|desc|explain|with|values|table|use|help|status|exit|quit|begin|rollback|summarize)\b"
    r"|pragma\s+(?:\w+_(?:info|xinfo|list|check|count)\b|\w+$(?<!optimize)(?<!checkpoint)(?<!vacuum))"
)
_CHANGES = re.compile(
    r"\b(?:insert|update|merge|into|create|alter|grant|revoke|vacuum|analyze(?!\s+(?:select|with|verbose))(?=\s+\w+$)"
    r"|exec|reindex|copy|comment\s+on|refresh)\b"
    r"|\b(?:setval|nextval|set_config|lo_(?:import|export)|pg_(?:reload_conf|rotate_logfile|switch_wal|notify|promote)"
    r"|pg_(?:create|stat_reset|stat_statements_reset)\w*+)\s*+\(|\bnext\s+value\s+for\b|\.nextval\b"
)
_WRITES = re.compile(
    r"(?:set|commit|end|start|rename|replace|load|analyze|optimize|flush|pragma|attach|lock|cluster)\b"
)
_CALL = re.compile(r"\b([a-z_]\w*+)\s*+\(")
_PURE_FUNCTION = re.compile(
    r"count|sum|avg|min|max|now|version|coalesce|nullif|ifnull|if|cast|round|floor|ceil|abs|lower|upper|length|trim"
    r"|concat\w*|substr\w*|replace|extract|date\w*|time|strftime|to_\w+|age|year|month|day|current_\w+|database|user"
    r"|\w+_agg|group_concat|jsonb?_\w+|row_number|rank|dense_rank|lag|lead|over|filter|in|any|all|exists|values|as|and|or"
    r"|not|on|using|from|where|select|explain|distinct|left|right|split_part|unnest|generate_series|greatest|least"
    r"|random|rand|md5|typeof|varchar|numeric|decimal|percentile_\w+|pg_\w*size\w*|pg_get_\w+|pg_is_\w+|pg_last_\w+"
    r"|\w+_(?:info|xinfo|list|check)|join|by|when|then|else|having|lateral|union|between|array|group"
    r"|regexp_\w+|stddev\w*|variance|currval|lastval|pg_backend_pid|pg_blocking_pids|pg_postmaster_start_time|pg_typeof"
)


def read_sql(text: str) -> Reading:
    shell = tuple(next(filter(None, found.groups()), "") for found in _SHELL_ESCAPE.finditer(text))
    readings = [Reading(CommandClass.UNKNOWN, "runs a shell command", shell)] if shell else []
    for hidden in _HIDDEN:
        bare = hidden.sub(lambda found: " " if found[0][0] in "-/#" else " x ", text)
        readings += [_read_client_command(command.strip()) for command in _CLIENT_COMMAND.findall(bare)]
        statements = _CLIENT_COMMAND.sub(";", bare).lower().replace("/*!", "(").split(";")
        readings += [_read_statement(statement.strip()) for statement in statements if statement.strip()]
    return worst_of(readings)


def _read_client_command(command: str) -> Reading:
    name = command.split()[0]
    if _READING_CLIENT_COMMAND.fullmatch(command):
        return Reading(CommandClass.READ, f"runs {name}, which only reads")
    if name in ("\\copy", "\\o", ".import", ".backup", ".save", ".output", ".once") and "|" not in command:
        return Reading(CommandClass.WRITE, f"runs {name}, which writes")
    return Reading(CommandClass.UNKNOWN, f"runs {name}, which may do anything")


def _read_statement(statement: str) -> Reading:
    verb = statement.split()[0][:20].upper()
    if destroys := _DESTROYS.search(statement):
        what = next(filter(None, destroys.groups())).upper()
        return Reading(CommandClass.DESTRUCTIVE, f"runs {what}, which destroys data or ends work")
    if verb != "SHOW" and (_CHANGES.search(statement) or (_WRITES.match(statement) and not _READS.match(statement))):
        return Reading(CommandClass.WRITE, f"runs {verb}, which makes changes")
    if _READS.match(statement) and all(map(_PURE_FUNCTION.fullmatch, _CALL.findall(statement))):
        return Reading(CommandClass.READ, f"runs {verb}, which only reads")
    return Reading(CommandClass.UNKNOWN, f"runs {verb} with an effect that is not known")
