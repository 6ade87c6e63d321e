FROM python:3.14-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends wordnet-base \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 mtboard \
    && install --directory --owner mtboard /data /models

# requirements-neural.txt for a worker that runs models.
ARG REQUIREMENTS=requirements.txt
COPY $REQUIREMENTS /src/requirements.txt
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY pyproject.toml README.md /src/
COPY scoring /src/scoring
COPY leaderboard /src/leaderboard
RUN pip install --no-cache-dir --no-deps /src && rm -rf /src

USER mtboard
# The volume, so that what a command writes outlasts the container.
WORKDIR /data
ENV LEADERBOARD_DATA_DIR=/data NUMBA_CACHE_DIR=/home/mtboard/kernels PYTHONUNBUFFERED=1 \
    HF_HOME=/models
RUN mtscore compile

EXPOSE 8000
CMD ["mtboard", "serve", "--host", "0.0.0.0"]
