FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
COPY --from=build /usr/local/bin/tileduel /usr/local/bin/
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN useradd --system tileduel && install -d -o tileduel -m 700 /data
USER tileduel
ENV TILEDUEL_LISTEN=0.0.0.0:2048 TILEDUEL_SSH=0.0.0.0:2222 TILEDUEL_DATA=/data
VOLUME /data
EXPOSE 2048 2222
ENTRYPOINT ["tileduel"]
CMD ["serve"]
