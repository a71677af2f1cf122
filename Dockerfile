FROM python:3.12-slim AS build
WORKDIR /src
RUN python -m venv /opt/memboard
COPY requirements/run.txt .
RUN /opt/memboard/bin/pip install --no-cache-dir --requirement run.txt
COPY pyproject.toml README.md ./
COPY memboard_compat memboard_compat
COPY validation validation
COPY accounts accounts
COPY leaderboard leaderboard
COPY submissions submissions
COPY memboard memboard
COPY templates templates
COPY static static
RUN /opt/memboard/bin/pip install --no-cache-dir --no-deps .

FROM python:3.12-slim
RUN useradd --system --uid 10001 --no-create-home memboard && install -d -o memboard -m 700 /data
COPY --from=build /opt/memboard /opt/memboard
ENV PATH=/opt/memboard/bin:$PATH MEMBOARD_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
CMD ["memboard", "serve", "--host", "0.0.0.0"]
