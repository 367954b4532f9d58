"""A review of a pull request."""

DIFF = """diff --git a/api/limiter.py b/api/limiter.py
new file mode 100644
--- /dev/null
+++ b/api/limiter.py
@@ -0,0 +1,2 @@
+def allowed(count):
+    return count <= 100
"""
URL = "https://github.com/acme/web/pull/7"


async def test_without_a_model_a_review_gives_the_facts_and_says_that_no_line_was_reviewed(team):
    await team.github(7, title="Add a limiter", author="minji", diff=DIFF)
    await team.mention("U2", "I'll merge #7 before the Halibut launch.")
    reply = await team.mention("U3", f"review {URL}")
    assert all(words in reply for words in ("Add a limiter", "api/limiter.py", "Halibut", "No line review"))
    assert "줄 단위 리뷰는" in await team.mention("U2", f"{URL} 리뷰해 줘")


async def test_with_github_down_the_reply_says_so(team):
    team.hub.down = True
    assert "could not read GitHub" in await team.mention("U3", f"review {URL}")
