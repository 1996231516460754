"""Builds JSON schemas that are small and that every client accepts: no titles, unions with null, or references."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from tmux_mcp.tools.arguments import Args

_LEFT_TO_VALIDATION = (
    "title",
    "additionalProperties",
    "minLength",
    "maxLength",
    "maximum",
    "maxItems",
    "$defs",
)


class _Portable(GenerateJsonSchema):
    """A schema generator that leaves out nulls, and the docstrings of argument classes."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        generated = super().model_schema(schema)
        if issubclass(schema["cls"], Args):
            generated.pop("description", None)
        return generated


def input_schema(arguments: type[Args]) -> dict[str, Any]:
    """Required arguments come first."""
    full = arguments.model_json_schema(schema_generator=_Portable)
    schema = _simplified(full, full.get("$defs", {}))
    required = schema.get("required", [])
    schema["properties"] = dict(sorted(schema["properties"].items(), key=lambda item: item[0] not in required))
    return schema


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if reference := schema.get("$ref"):
        schema = definitions[reference.rpartition("/")[2]] | {k: v for k, v in schema.items() if k != "$ref"}
    kept = {key: value for key, value in schema.items() if key not in _LEFT_TO_VALIDATION and value is not None}
    if "items" in kept:
        kept["items"] = _simplified(kept["items"], definitions)
    if "properties" in kept:
        kept["properties"] = {name: _simplified(each, definitions) for name, each in kept["properties"].items()}
    return kept
