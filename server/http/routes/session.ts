import { Session } from '../../contract/schemas/library.ts';
import { described } from '../requests.ts';
import type { App, Services } from '../services.ts';
import { shareLinkOf } from '../sharing.ts';

export function sessionRoutes(app: App, { sharing }: Services): void {
  app.get('/api/session', described('Who is asking, and the link to share', {}, Session), async ({ role, socket }) => {
    // A visitor gets a relative link, since the address by which they reached this server is known to work.
    const shareLink =
      role === 'owner' ? sharing && shareLinkOf(sharing, socket.localPort ?? 0) : `./?key=${sharing?.keys.visitor}`;
    return { role, shareLink };
  });
}
