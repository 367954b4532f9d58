"""The whole graph as a value, to be compared with a rebuild."""

# These count the index's own steps, and an entity keeps the name and time of whatever mentioned it first.
BOOKKEEPING = ("change", "batch")


async def contents(store):
    edges = await store.run("MATCH (a)-[e]->(b) RETURN a.uuid AS a, b.uuid AS b, properties(e) AS e")
    episodes = await store.run("MATCH (n:Episodic) RETURN properties(n) AS n")
    entities = await store.run("MATCH (n:Entity) RETURN DISTINCT n.uuid AS uuid, labels(n) AS labels")
    return sorted(
        [
            *(_line(row["e"] | {"from": row["a"], "to": row["b"]}) for row in edges),
            *(_line(row["n"]) for row in episodes),
            *(_line(row | {"labels": sorted(row["labels"])}) for row in entities),
        ]
    )


async def differences_from_a_rebuild(daybook):
    index = daybook.services.memory.index
    await index.catch_up()
    await index.embed()
    kept = await contents(daybook.graph)
    await index.rebuild()
    await index.embed()
    rebuilt = await contents(daybook.graph)
    assert rebuilt, "an empty graph proves nothing"
    return [] if kept == rebuilt else sorted(set(kept) ^ set(rebuilt)) or ["a record is there twice"]


def _line(properties):
    return repr(sorted((name, value) for name, value in properties.items() if name not in BOOKKEEPING))
