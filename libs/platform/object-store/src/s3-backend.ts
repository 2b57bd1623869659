import { addAbortSignal, type Readable } from 'node:stream';
import type { BucketLocation } from '@aviso/settings';
import type * as Sdk from '@aws-sdk/client-s3';
import type { Backend } from './object-store';

/** Keeps objects in a bucket of Amazon S3, or of a server with the same API. */
export class S3Backend implements Backend {
  /** The SDK is large, so it is loaded only when an object is first needed. */
  private loaded: Promise<{ sdk: typeof Sdk; client: Sdk.S3Client }> | undefined;

  constructor(private readonly location: BucketLocation) {}

  async write(key: string, bytes: Buffer, abortSignal: AbortSignal): Promise<void> {
    const { sdk, client } = await this.load();
    await client.send(new sdk.PutObjectCommand({ ...this.addressOf(key), Body: bytes }), { abortSignal });
  }

  async read(key: string, abortSignal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    const { sdk, client } = await this.load();
    const { Body } = await client.send(new sdk.GetObjectCommand(this.addressOf(key)), { abortSignal });
    return addAbortSignal(abortSignal, Body as Readable);
  }

  async remove(key: string, abortSignal: AbortSignal): Promise<void> {
    const { sdk, client } = await this.load();
    await client.send(new sdk.DeleteObjectCommand(this.addressOf(key)), { abortSignal });
  }

  close(): void {
    this.loaded?.then(({ client }) => client.destroy()).catch(() => undefined);
  }

  private addressOf(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.location.bucket, Key: this.location.prefix + key };
  }

  private load(): NonNullable<S3Backend['loaded']> {
    const { endpoint, region, credentials } = this.location;
    // On Node 20 the SDK would write a notice about its future versions among the lines of a JSON log.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
    return (this.loaded ??= import('@aws-sdk/client-s3').then((sdk) => ({
      sdk,
      client: new sdk.S3Client({
        region,
        ...(credentials && { credentials: { ...credentials } }),
        // Other servers seldom have a host name for each bucket, and some refuse Amazon's newer checksums.
        ...(endpoint && { endpoint, forcePathStyle: true, requestChecksumCalculation: 'WHEN_REQUIRED' }),
      }),
    })));
  }
}
