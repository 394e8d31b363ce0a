FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build

# It has the public CAs, which S3 needs.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/sync-hook /sync-hook
USER 65532:65532
ENTRYPOINT ["/sync-hook"]
