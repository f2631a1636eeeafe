# Not built or run by this project's checks, which have no Docker. docs/server.md shows how to use it.
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[server,postgres]" \
    && useradd --uid 10001 --create-home hitherto \
    && install -d -o hitherto /data

USER hitherto
# The embedder is downloaded on first use, and kept beside the store.
ENV HITHERTO_DB=/data/hitherto.db HF_HOME=/data/models
VOLUME /data
EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8765/ready')"]

ENTRYPOINT ["hitherto"]
CMD ["serve", "--host", "0.0.0.0"]
