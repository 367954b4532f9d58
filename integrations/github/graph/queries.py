"""The text of each query. None asks for a field of a team, since without `read:org` that fails the whole query."""

from collections.abc import Iterable
from json import dumps

from memory.domain.tasks import split_ref

REPOSITORY = "id databaseId nameWithOwner visibility"
_ACCOUNT = "... on User { login databaseId } ... on Bot { login databaseId }"
_MILESTONE = "milestone { title dueOn }"
_CHECKS = "mergeable statusCheckRollup { state }"
_EVENTS = "ASSIGNED_EVENT, RENAMED_TITLE_EVENT, CLOSED_EVENT, REOPENED_EVENT"
_ITEM = f"""
  id number title body url createdAt updatedAt {_MILESTONE}
  repository {{ {REPOSITORY} }}
  author {{ {_ACCOUNT} }}
  labels(first: 50) {{ nodes {{ name }} }}
  comments(last: 1) {{ nodes {{ createdAt author {{ __typename }} }} }}
  assignees(first: 20) {{ nodes {{ login databaseId }} }}
"""
DETAILS = f"""
fragment issue on Issue {{
  {_ITEM} state stateReason
  timelineItems(last: 30, itemTypes: [{_EVENTS}, TRANSFERRED_EVENT]) {{ nodes {{
    __typename ... on Node {{ id }} ... on TransferredEvent {{ fromRepository {{ databaseId }} }}
  }} }}
}}
fragment pull on PullRequest {{
  {_ITEM} {_CHECKS} pullState: state isDraft reviewDecision
  closingIssuesReferences(first: 50) {{ nodes {{ number repository {{ nameWithOwner }} }} }}
  reviewRequests(first: 50) {{ nodes {{ requestedReviewer {{ {_ACCOUNT} }} }} }}
  reviews(last: 100) {{ nodes {{ submittedAt author {{ {_ACCOUNT} }} }} }}
  latestOpinionatedReviews(first: 50, writersOnly: true) {{ nodes {{ state submittedAt author {{ {_ACCOUNT} }} }} }}
  timelineItems(last: 50, itemTypes: [{_EVENTS}, MERGED_EVENT, REVIEW_REQUESTED_EVENT, READY_FOR_REVIEW_EVENT]) {{
    nodes {{
      __typename ... on Node {{ id }} ... on ReadyForReviewEvent {{ createdAt }}
      ... on ReviewRequestedEvent {{ createdAt requestedReviewer {{ {_ACCOUNT} }} }}
    }}
  }}
}}
"""
STATUS = f"... on Issue {{ updatedAt {_MILESTONE} }} ... on PullRequest {{ updatedAt {_MILESTONE} {_CHECKS} }}"


def aliased(fields: Iterable[str], fragments: str = "") -> str:
    return "{ " + "\n".join(f"a{index}: {field}" for index, field in enumerate(fields)) + " }" + fragments


def by_ids(fields: str) -> str:
    return f"query($ids: [ID!]!) {{ nodes(ids: $ids) {{ {fields} }} }}"


def repository(name: str, fields: str = REPOSITORY) -> str:
    owner, _, rest = name.partition("/")
    return f"repository(owner: {dumps(owner)}, name: {dumps(rest)}) {{ {fields} }}"


def item(key: str) -> str:
    """By its node id, or as `owner/name#42`."""
    if "#" not in key:
        return f"node(id: {dumps(key)}) {{ ...issue ...pull }}"
    name, number = split_ref(key)
    return repository(name, f"item: issueOrPullRequest(number: {number}) {{ ...issue ...pull }}")


def listing(node: str, kind: str, size: int, after: str, *, open_only: bool) -> str:
    arguments = f"first: {size}, orderBy: {{field: UPDATED_AT, direction: DESC}}"
    arguments += (", states: [OPEN]" if open_only else "") + (f", after: {dumps(after)}" if after else "")
    page = "pageInfo { hasNextPage endCursor } nodes { id number updatedAt }"
    return f"node(id: {dumps(node)}) {{ ... on Repository {{ page: {kind}({arguments}) {{ {page} }} }} }}"


def collaborator(login: str) -> str:
    listed = f"collaborators(login: {dumps(login)}, first: 1) {{ nodes {{ databaseId }} }}"
    return f"... on Repository {{ visibility {listed} }}"
