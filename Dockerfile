# Debian's packages are not pinned, since it removes the versions that it has patched.
# hadolint global ignore=DL3008
FROM python:3.12-slim-trixie AS build
# falkordblite compiles Redis where it has no wheel.
RUN apt-get update && apt-get install -y --no-install-recommends build-essential
RUN python -m venv /opt/daybook
COPY . /src
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/daybook/bin/pip install --constraint /src/constraints.txt /src

FROM python:3.12-slim-trixie
# Without DAYBOOK_GRAPH_URL, Daybook runs its own FalkorDB, which needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home daybook \
    && install -d -o daybook -g daybook -m 700 /data /models
COPY --from=build /opt/daybook /opt/daybook
ENV PATH=/opt/daybook/bin:$PATH \
    HF_HOME=/models \
    DAYBOOK_HOME=/data \
    DAYBOOK_HTTP_HOST=0.0.0.0 \
    DAYBOOK_HTTP_PORT=8750
USER 10001
WORKDIR /home/daybook
VOLUME /data /models
EXPOSE 8750
# The first start downloads the embedder.
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['DAYBOOK_HTTP_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["daybook"]
CMD ["serve"]
