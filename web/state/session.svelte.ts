import type { Session } from '../../server/contract/schemas/library.ts';
import { get } from './api.ts';
import { apiUrl } from './routes.ts';

class CurrentSession {
  private value = $state.raw<Session>();

  /** False until the session has loaded, so that a visitor never sees the owner's controls. */
  get isOwner(): boolean {
    return this.value?.role === 'owner';
  }

  async refresh(): Promise<Session> {
    return (this.value = await get(apiUrl('session')));
  }
}

export const session = new CurrentSession();
