import { decompress as decompressZstd } from 'fzstd';
import { CompressionCodecs, CompressionTypes } from 'kafkajs';
import { decompressFrame as decompressLz4 } from 'lz4-napi';
import { uncompress as decompressRawSnappy } from 'snappyjs';

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
const XERIAL_LENGTH_BYTES = 4;

/** librdkafka writes one raw block; Java writes a header and then blocks, each after its length. */
function decompressSnappy(input: Buffer): Uint8Array {
  if (!input.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return decompressRawSnappy(input);
  const blocks: Buffer[] = [];
  let position = XERIAL_HEADER_BYTES;
  while (position < input.length) {
    const start = position + XERIAL_LENGTH_BYTES;
    position = start + input.readUInt32BE(position);
    blocks.push(decompressRawSnappy(input.subarray(start, position)));
  }
  return Buffer.concat(blocks);
}

function register(
  type: CompressionTypes,
  decompress: (input: Buffer) => Uint8Array | Promise<Uint8Array>,
): void {
  const codec = {
    async decompress(input: Buffer): Promise<Buffer> {
      const output = await decompress(input);
      return Buffer.from(output.buffer, output.byteOffset, output.byteLength);
    },
  };
  Object.assign(CompressionCodecs, { [type]: () => codec });
}

/** kafkajs reads only gzip, and producers choose their own codec. Aviso itself writes none of these. */
export function registerCodecs(): void {
  register(CompressionTypes.Snappy, decompressSnappy);
  register(CompressionTypes.LZ4, decompressLz4);
  register(CompressionTypes.ZSTD, decompressZstd);
}
