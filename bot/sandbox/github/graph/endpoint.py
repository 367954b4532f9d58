"""Runs a query against the schema, so that one which GitHub would refuse is refused here."""

from functools import cache, lru_cache
from importlib.resources import files

from graphql import DocumentNode, GraphQLError, GraphQLSchema, build_schema, execute_sync, parse, validate

from bot.sandbox.github.graph.cost import points
from bot.sandbox.github.graph.nodes import root
from bot.sandbox.github.records import Json
from bot.sandbox.github.world import World


@cache
def _schema() -> GraphQLSchema:
    return build_schema(files("bot.sandbox.github.graph").joinpath("schema.graphql").read_text())


@lru_cache(maxsize=64)
def _document(query: str) -> DocumentNode:
    document = parse(query)
    if errors := validate(_schema(), document):
        raise errors[0]
    return document


def answer(world: World, query: str, variables: Json) -> tuple[Json, int]:
    """The body, and the points that it cost."""
    try:
        cost = points(_schema(), _document(query), variables)
    except GraphQLError as error:
        return {"errors": [{"message": error.message}]}, 1
    result = execute_sync(_schema(), _document(query), root(world), variable_values=variables)
    errors = [{"message": one.message, "path": one.path, **(one.extensions or {})} for one in result.errors or ()]
    return {"data": result.data} | ({"errors": errors} if errors else {}), cost
