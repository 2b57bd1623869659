import { readFileSync } from 'node:fs';
import { packagePath } from '@aviso/settings';
import type { INestApplication } from '@nestjs/common';
import { type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { describeOffered } from './offered-description';

/** Every process serves the whole API's description, as `npm run generate` wrote it, less the dialects that are not on offer. */
export function serveApiDocs(app: INestApplication, offeredProfiles: readonly string[]): void {
  const read = (): OpenAPIObject =>
    describeOffered(
      JSON.parse(readFileSync(packagePath('openapi.json'), 'utf8')) as OpenAPIObject,
      offeredProfiles,
    );
  SwaggerModule.setup('docs', app, read, {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Aviso API',
    // Swagger UI would otherwise send the document's address to a validator on the internet.
    swaggerOptions: { validatorUrl: null },
  });
}
