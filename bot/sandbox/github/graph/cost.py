"""What a query costs by GitHub's published rules, which go by what it asks for and not by what it finds."""

from collections.abc import Iterator

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    get_named_type,
    value_from_ast_untyped,
)

from bot.sandbox.github.records import Json

MOST_IN_A_PAGE, MOST_NODES = 100, 500_000


def points(schema: GraphQLSchema, document: DocumentNode, variables: Json) -> int:
    """One for each hundred connections that could be opened. Raises GraphQLError where GitHub refuses the query."""
    fragments = {one.name.value: one for one in document.definitions if isinstance(one, FragmentDefinitionNode)}

    def connections(selections: SelectionSetNode | None, parent: str, times: int) -> Iterator[tuple[int, int]]:
        for part in selections.selections if selections else ():
            inner = fragments[part.name.value] if isinstance(part, FragmentSpreadNode) else part
            if isinstance(inner, FragmentDefinitionNode | InlineFragmentNode):
                on = inner.type_condition.name.value if inner.type_condition else parent
                yield from connections(inner.selection_set, on, times)
            elif isinstance(inner, FieldNode) and inner.selection_set:
                kind = get_named_type(getattr(schema.type_map[parent], "fields", {})[inner.name.value].type).name
                given = {one.name.value: value_from_ast_untyped(one.value, variables) for one in inner.arguments or ()}
                size = len(given["ids"]) if "ids" in given else 1
                if kind.endswith("Connection"):
                    size = given.get("first") or given.get("last") or 0
                    yield times, size
                if size > MOST_IN_A_PAGE or (not size and "ids" not in given):
                    raise GraphQLError(f"`{inner.name.value}` needs a `first` or `last` of 1 to {MOST_IN_A_PAGE}")
                yield from connections(inner.selection_set, kind, times * size)

    operation = next(one for one in document.definitions if isinstance(one, OperationDefinitionNode))
    opened = list(connections(operation.selection_set, "Query", 1))
    if sum(times * size for times, size in opened) > MOST_NODES:
        raise GraphQLError(f"The query could return over {MOST_NODES} nodes")
    return max(1, (sum(times for times, _ in opened) + 50) // 100)
