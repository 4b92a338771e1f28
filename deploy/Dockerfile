# From the root of a clone: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
# "local" adds the embedded model's packages.
ARG EXTRAS=""
WORKDIR /src
COPY pyproject.toml README.md ./
COPY layout layout
COPY workers workers
COPY service service
COPY whiteout whiteout
RUN python -m venv /opt/whiteout && /opt/whiteout/bin/pip install --no-cache-dir ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
# Tesseract's codes, for the scripts that PP-OCR lacks.
ARG OCR_LANGUAGES="ara ell hin kor rus vie"
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr $(for code in $OCR_LANGUAGES; do echo tesseract-ocr-$code; done) \
        libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui \
        fonts-liberation fonts-crosextra-carlito fonts-dejavu-core fonts-noto-core fonts-droid-fallback \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home whiteout \
    && install -d -o whiteout -g whiteout /data /files /home/whiteout/.cache
COPY --from=build /opt/whiteout /opt/whiteout
ENV PATH=/opt/whiteout/bin:$PATH WHITEOUT_DATA_DIR=/data
ENV ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1 VLLM_NO_USAGE_STATS=1
USER 10001
WORKDIR /home/whiteout
EXPOSE 8000
ENTRYPOINT ["whiteout"]
CMD ["serve", "--host", "0.0.0.0"]
