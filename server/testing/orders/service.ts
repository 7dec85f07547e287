import { execa } from 'execa';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { startDependencies } from '../cases/dependencies.ts';
import { dotnet, helperRoot, tempFolder } from '../programs.ts';

export const serviceDll = join(helperRoot, 'artifacts', 'bin', 'Workload.Service', 'release', 'Workload.Service.dll');

export type Scenario = 'orders' | 'healthy';

export interface ServiceOptions {
  scenario: Scenario;
  /** A connection string. Without one, the service uses SQLite. */
  postgres?: string;
  dll?: string;
  env?: Record<string, string>;
  /** The service ends by itself after this long, in case this process is killed first. */
  limitSeconds?: number;
}

export interface Service {
  origin: string;
  pid: number;
}

/** Runs Workload.Service and its slow dependency for the length of the work. */
export async function withService<Result>(
  { scenario, postgres, dll = serviceDll, env, limitSeconds = 600 }: ServiceOptions,
  work: (service: Service) => Promise<Result>,
): Promise<Result> {
  const dependencies = await startDependencies();
  const child = execa(dotnet, [dll, scenario, '--seconds', String(limitSeconds)], {
    env: { ...env, ORDERS_SUPPLIER: dependencies.env.CASES_HTTP, ORDERS_POSTGRES: postgres },
    cwd: tempFolder(),
    stdin: 'ignore',
    // The log of a service has no limit.
    buffer: { stdout: false },
    reject: false,
  });
  try {
    const origin = await new Promise<string>((resolve, reject) => {
      const lines = createInterface({ input: child.stdout }).on('line', (line) => {
        if (!line.startsWith('listening ')) return;
        resolve(line.split(' ')[1]);
        // Splitting the log into lines would delay the clients, which share this thread.
        lines.close();
        child.stdout.resume();
      });
      void child.then(({ stderr }) => reject(new Error(`The service ended early. ${stderr}`)));
    });
    return await work({ origin, pid: child.pid as number });
  } finally {
    child.kill();
    await child;
    dependencies.stop();
  }
}
