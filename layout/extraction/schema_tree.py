"""What a schema asks for, as a plain tree with its references and unions resolved."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, specification_with

from layout.extraction.words import alphanumerics

Path = tuple[str, ...]

MAX_DEPTH = 16  # of objects and arrays inside one another
MAX_HOPS = 64  # schemas inside one another, by any keyword
MAX_PARTS = 1000  # schemas, with every $ref written out
SCALARS = frozenset({"string", "number", "integer", "boolean"})
_TYPE_OF = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_VALIDATION_KEYWORDS = (
    "not", "if", "then", "else", "contains", "propertyNames", "additionalItems", "unevaluatedItems",
    "unevaluatedProperties", "extends",
)  # fmt: skip


class BadSchema(Exception):
    """A schema that is refused. Its text ends the sentence "The schema cannot be used: "."""


@dataclass(frozen=True, eq=False)
class Shape:
    types: frozenset[str] = frozenset()  # none if any will do
    name: str = ""
    title: str = ""
    description: str = ""
    properties: dict[str, "Shape"] = field(default_factory=dict)
    required: frozenset[str] = frozenset()
    inner: "Shape | None" = None  # an array's items, or the values of an object with no named properties
    options: tuple[Any, ...] = ()
    is_const: bool = False
    is_date: bool = False
    is_fraction: bool = False  # at most 1, so 25% is 0.25
    is_unique: bool = False
    needs_items: bool = False

    @property
    def is_array(self) -> bool:
        return "array" in self.types and not self.properties

    @property
    def is_scalar(self) -> bool:
        return not self.properties and not self.types & {"array", "object"}

    @property
    def is_numeric(self) -> bool:
        """Returns whether it takes a number, even if it takes a string too, as Pydantic's `Decimal` does."""
        return bool(self.types & {"number", "integer"})

    def takes(self, type: str) -> bool:
        return not self.types or type in self.types

    def child(self, key: str = "") -> "Shape":
        return self.properties.get(key) or self.inner or Shape(name=key or self.name)

    def leaves(self, path: Path = ()) -> Iterator[tuple[Path, "Shape"]]:
        """Yields what is reached through named properties alone: scalars, arrays and open objects."""
        if not self.properties:
            yield path, self
        for key, shape in self.properties.items():
            yield from shape.leaves((*path, key))


def shape_of(schema: dict[str, Any]) -> Shape:
    draft = specification_with(schema.get("$schema", ""), default=DRAFT202012)
    resolver = registry_of(schema).resolver(draft.create_resource(schema).id() or "")
    shape = _ShapeBuilder(draft).shape(schema, resolver, "", (), 0)
    if shape.is_scalar and not shape.types - {"null"}:
        raise BadSchema('it asks for nothing. Give it a "type" and "properties"')
    return shape


def registry_of(schema: dict[str, Any]) -> Registry[Any]:
    """Returns a registry of the schema's own anchors and ids, which has no way to retrieve another schema."""
    resource = specification_with(schema.get("$schema", ""), default=DRAFT202012).create_resource(schema)
    registry: Registry[Any] = Registry().with_resource(resource.id() or "", resource)
    return registry.crawl()


def for_model(shape: Shape, only: Collection[Path] | None = None) -> dict[str, Any]:
    """Returns the schema that constrains the model's answer, for all leaves or `only` some.

    Any value may be null and none has bounds, since a grammar that demands a value makes the model invent one.
    """
    title = shape.title if alphanumerics(shape.title) != alphanumerics(shape.name) else ""
    schema = {key: text for key, text in (("title", title), ("description", shape.description)) if text}
    if shape.properties:
        properties = {
            key: for_model(inner, below)
            for key, inner in shape.properties.items()
            if (below := only and [path[1:] for path in only if path[0] == key]) or not only
        }
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", **schema, "properties": properties, **closed}
    if shape.is_array:
        return {"type": "array", **schema, "items": for_model(shape.child())}
    if not shape.is_scalar:
        return {"type": "object", **schema, "additionalProperties": for_model(shape.child())}
    types = sorted(shape.types & SCALARS or SCALARS - {"integer"})
    return {"type": [*types, "null"], **schema, **({"enum": [*shape.options, None]} if shape.options else {})}


def at(value: Any, path: Path) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def nested(leaves: dict[Path, Any]) -> Any:
    """Builds the object that has these values at these paths."""
    if () in leaves:
        return leaves[()]
    root: dict[str, Any] = {}
    for (*above, key), value in leaves.items():
        parent = root
        for step in above:
            parent = parent.setdefault(step, {})
        parent[key] = value
    return root


class _ShapeBuilder:
    def __init__(self, draft: Any) -> None:
        self._draft, self._parts = draft, 0

    def shape(self, schema: Any, resolver: Any, name: str, within: tuple[int, ...], depth: int) -> Shape:
        self._check_limits(schema, within, depth)
        if isinstance(schema, bool):
            return Shape(name=name)
        resolver, within = resolver.in_subresource(self._draft.create_resource(schema)), (*within, id(schema))

        def inside(inner: Any, inner_name: str = name, deeper: int = 0) -> Shape:
            return self.shape(inner, resolver, inner_name, within, depth + deeper)

        listed = schema.get("properties", {}).items()
        properties = {key: inside(inner, key, 1) for key, inner in listed if inner is not False}
        contents = [inside(inner, deeper=1) for inner in _contents(schema)]
        shape = replace(_own_shape(schema, name, bool(properties)), properties=properties, inner=_union(contents))
        for inner in _validation_subschemas(schema):
            inside(inner)
        for target in (_looked_up(resolver, schema[key]) for key in schema if key in ("$ref", "$dynamicRef")):
            shape = _intersection(shape, self.shape(target.contents, target.resolver, name, within, depth))
        choices = (_union([inside(inner) for inner in schema.get(key, ())]) for key in ("anyOf", "oneOf"))
        for other in (*map(inside, schema.get("allOf", ())), *filter(None, choices)):
            shape = _intersection(shape, other)
        return shape

    def _check_limits(self, schema: Any, within: tuple[int, ...], depth: int) -> None:
        self._parts += 1
        if id(schema) in within or (isinstance(schema, dict) and "$recursiveRef" in schema):
            raise BadSchema("it refers to itself, and so has no end. Write out the levels that you need")
        if depth > MAX_DEPTH:
            raise BadSchema(f"its objects and arrays are nested deeper than the limit of {MAX_DEPTH}")
        if len(within) > MAX_HOPS:
            raise BadSchema(f"its references and unions are nested deeper than the limit of {MAX_HOPS}")
        if self._parts > MAX_PARTS:
            raise BadSchema(f"with each $ref written out, it has more parts than the limit of {MAX_PARTS:,}")


def _looked_up(resolver: Any, reference: str) -> Any:
    try:
        return resolver.lookup(reference)
    except Unresolvable:
        why = "points to nothing" if reference.startswith("#") else "is outside it, and is not fetched. Put it in $defs"
        raise BadSchema(f"its $ref {reference[:200]!r} {why}") from None


def _own_shape(schema: dict[str, Any], name: str, has_properties: bool) -> Shape:
    options = [schema["const"]] if "const" in schema else schema.get("enum", [])
    implied = {"object"} if has_properties else {"array"} if "items" in schema else set()
    types = schema.get("type") or implied or {_TYPE_OF.get(type(option), "object") for option in options}
    maximum, required = schema.get("maximum"), schema.get("required")
    return Shape(
        types=frozenset([types] if isinstance(types, str) else types),
        name=name,
        title=schema.get("title", ""),
        description=schema.get("description", ""),
        required=frozenset(required if isinstance(required, list) else ()),
        options=tuple(option for option in options if isinstance(option, str | int | float)),
        is_const="const" in schema and isinstance(schema["const"], str | int | float),
        is_date=schema.get("format") == "date",
        is_fraction=isinstance(maximum, int | float) and 0 < maximum <= 1,
        is_unique=schema.get("uniqueItems") is True,
        needs_items=bool(schema.get("minItems")),
    )


def _contents(schema: dict[str, Any]) -> Iterator[Any]:
    for inner in map(schema.get, ("items", "prefixItems", "additionalProperties")):
        yield from inner if isinstance(inner, list) else [inner] if isinstance(inner, dict) else []
    yield from schema.get("patternProperties", {}).values()


def _validation_subschemas(schema: dict[str, Any]) -> Iterator[Any]:
    """Yields those that say nothing of the shape. They too must keep to the limits and refer to nothing outside."""
    found = [schema.get(key) for key in _VALIDATION_KEYWORDS]
    found += [*schema.get("dependentSchemas", {}).values(), *schema.get("dependencies", {}).values()]
    for value in found:
        yield from (inner for inner in (value if isinstance(value, list) else [value]) if isinstance(inner, dict))


def _intersection(a: Shape, b: Shape) -> Shape:
    shared = {key: _intersection(a.properties[key], b.properties[key]) for key in a.properties if key in b.properties}
    return Shape(
        types=a.types & b.types or a.types | b.types,
        name=a.name,
        title=a.title or b.title,
        description=a.description or b.description,
        properties=a.properties | b.properties | shared,
        required=a.required | b.required,
        inner=_intersection(a.inner, b.inner) if a.inner and b.inner else a.inner or b.inner,
        options=a.options or b.options,
        is_const=a.is_const or b.is_const,
        is_date=a.is_date or b.is_date,
        is_fraction=a.is_fraction or b.is_fraction,
        is_unique=a.is_unique or b.is_unique,
        needs_items=a.needs_items or b.needs_items,
    )


def _widen(a: Shape, b: Shape) -> Shape:
    shared = (key for key in a.properties if key in b.properties)
    properties = {key: _union([a.properties[key], b.properties[key]]) or a for key in shared}
    return replace(
        a,
        properties=a.properties | b.properties | properties,
        required=a.required & b.required,
        inner=_union([inner for inner in (a.inner, b.inner) if inner]),
        options=tuple(dict.fromkeys(a.options + b.options)) if a.options and b.options else (),
        is_date=a.is_date or b.is_date,
    )


def _union(shapes: list[Shape]) -> Shape | None:
    """Returns one shape that accepts whatever any of them does."""
    real = [shape for shape in shapes if shape.types != {"null"}] or shapes
    if not real:
        return None
    joined = reduce(_widen, real)
    is_typed = all(shape.types for shape in shapes)
    types = frozenset[str]().union(*(shape.types for shape in shapes if is_typed))
    if "array" in types and joined.inner:  # of one or many, ask for many, which can be counted
        joined = replace(joined, properties={})
    return replace(joined, types=types, is_const=joined.is_const and len(shapes) == 1)
