import { faultsOf, OPERATIONS } from '../test/description';

test.each(OPERATIONS)('$method $path has a summary, security, errors, and examples that fit', (operation) => {
  expect(operation).toMatchObject({ summary: expect.any(String), responses: { 503: {} } });
  if (operation.path === '/v1/evidence/keys') expect(operation.security).toEqual([]);
  else expect(operation).toMatchObject({ security: [{ bearer: [] }], responses: { 401: {} } });
  const bodies = [operation.requestBody, ...Object.values(operation.responses)].flatMap((body) =>
    Object.values(body?.content ?? {}),
  );
  expect(bodies.flatMap(({ schema, example }) => faultsOf(schema, example))).toEqual([]);
});
