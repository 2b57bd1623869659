import { basename, dirname } from 'node:path';
import { packagePath, Settings } from '@aviso/settings';
import fastifyStatic from '@fastify/static';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance } from 'fastify';

const BUILT = packagePath('dist/apps/panel');

/** The policy allows no inline script and none from another origin, so text that a receiver or a tenant wrote cannot run. */
function headersFor(frameAncestors: readonly string[]): Record<string, string> {
  return {
    'Content-Security-Policy': [
      `default-src 'none'`,
      ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
      ...['base-uri', 'form-action'].map((directive) => `${directive} 'none'`),
      `frame-ancestors ${frameAncestors.join(' ') || `'none'`}`,
      `require-trusted-types-for 'script'`,
    ].join('; '),
    // This older header cannot name an origin, so it is sent only when there is none to name.
    ...(frameAncestors.length === 0 && { 'X-Frame-Options': 'DENY' }),
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'no-referrer',
  };
}

/** Serves the built panel and the provider's brand. They hold no tenant's data, and need no credential. */
@Injectable()
export class PanelFiles implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost<FastifyAdapter>,
    private readonly settings: Settings,
  ) {}

  /**
   * Awaiting the plugin would make Fastify settle every route's error handler at once, before Nest has set its own. What
   * is refused outside a controller, such as a body that is too large, would then be answered in Fastify's format.
   */
  onModuleInit(): void {
    void this.host.httpAdapter
      .getInstance<FastifyInstance>()
      .register(async (scope) => this.addRoutes(scope));
  }

  private async addRoutes(scope: FastifyInstance): Promise<void> {
    const { name, color, frameAncestors, logoFile = `${BUILT}/logo.svg` } = this.settings.panel;
    const headers = headersFor(frameAncestors);
    scope.addHook('onRequest', async (_request, reply) => void reply.headers(headers));
    // Each asset's name holds a hash of its content, so browsers may keep it for good.
    await scope.register(fastifyStatic, {
      root: `${BUILT}/assets`,
      prefix: '/panel/assets/',
      immutable: true,
      maxAge: '1y',
    });

    const fresh = { immutable: false, maxAge: 0 };
    scope.get('/', (_request, reply) => reply.redirect('/panel'));
    scope.get('/panel/brand.json', () => ({
      name,
      color,
      staff_sign_in: Boolean(this.settings.staffSignIn),
    }));
    scope.get('/panel/logo', (_request, reply) =>
      reply.sendFile(basename(logoFile), dirname(logoFile), fresh),
    );
    for (const page of ['/panel', '/panel/*'])
      scope.get(page, (_request, reply) => reply.sendFile('index.html', BUILT, fresh));
  }
}
