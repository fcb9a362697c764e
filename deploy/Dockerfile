# One image for the site and its workers. PyTorch's wheels bring CUDA with them, so a GPU needs only the host's driver.
FROM python:3.12-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 1000 --create-home artionym \
    && install --directory --owner artionym /data /cache

USER artionym
WORKDIR /data
ENV ARTIONYM_HOME=/data/home ARTIONYM_CACHE=/cache/artionym HF_HOME=/cache/huggingface PYTHONUNBUFFERED=1
ENTRYPOINT ["artionym"]
CMD ["start", "--host", "0.0.0.0"]
