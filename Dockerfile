FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . ./
# Packing leaves out whatever the package leaves out.
# COPY keeps the checkout's file modes, and after a strict umask the image's user could not read them.
RUN npm run build && npm pack --ignore-scripts --silent && tar -xzf aviso-*.tgz && chmod -R a+rX package

FROM node:24-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# The image starts no containers, so it leaves Aviso's optional dependency, testcontainers, out.
# `--omit=optional` would also leave out the native code of lz4-napi, without which no service starts.
RUN npm pkg delete optionalDependencies && npm ci --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/package ./
RUN ln -s aviso.js bin/aviso
ENV PATH=/app/bin:$PATH NODE_ENV=production AVISO_HOST=0.0.0.0
# Node 24 would let its young heap take about 100 MB more in each busy process.
ENV NODE_OPTIONS=--max-semi-space-size=16
# A number, because Kubernetes cannot tell whether a name is root's.
USER 1000:1000
EXPOSE 8080 50051
ENTRYPOINT ["aviso"]
CMD ["serve"]
