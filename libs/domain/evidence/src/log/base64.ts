/** Undefined unless the value is padded base64 and nothing else. Node alone would skip over whatever it cannot read. */
export function decodeBase64(value: unknown): Buffer | undefined {
  if (typeof value !== 'string') return undefined;
  const bytes = Buffer.from(value, 'base64');
  return bytes.toString('base64') === value ? bytes : undefined;
}

/** Reads a proof as the API gives it. Undefined unless it is a list of base64 texts. */
export function decodeProof(value: unknown): Buffer[] | undefined {
  if (!Array.isArray(value)) return undefined;
  const hashes = value.map(decodeBase64);
  return hashes.every((hash) => hash !== undefined) ? hashes : undefined;
}
