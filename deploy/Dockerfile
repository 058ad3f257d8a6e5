# From the repository's root: docker build -f deploy/Dockerfile -t dropturk .
FROM python:3.11-slim-bookworm AS build
# For an image that retrains, pass --build-arg EXTRAS=[heic,train]. Before you give an image to
# others, read what NOTICE says about `heic`.
ARG EXTRAS="[heic]"
COPY . /source
RUN python -m venv /opt/dropturk \
    && /opt/dropturk/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source${EXTRAS}"

FROM python:3.11-slim-bookworm
# The sandbox needs this library and the host's Landlock, but no capability.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home dropturk
COPY --from=build /opt/dropturk /opt/dropturk
ENV PATH=/opt/dropturk/bin:$PATH DROPTURK_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["dropturk"]
CMD ["serve", "--host", "0.0.0.0"]
