version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: libs/grpc/src/generated
    opt: target=ts
