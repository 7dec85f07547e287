import { fromJsonSchema, type CallToolResult, type McpServer } from '@modelcontextprotocol/server';
import { toDotflameError } from '../contract/errors.ts';

export type Arguments = Record<string, unknown>;

export interface ToolOffer {
  name: string;
  description: string;
  /** A JSON schema for each argument. */
  properties: Record<string, object>;
  required?: string[];
  changesThings?: boolean;
  /** Gives data, or Markdown. */
  answer(given: Arguments, signal: AbortSignal): Promise<object | string>;
}

/** A failure is an answer too, since its message says what to try. */
export function offer(server: McpServer, tool: ToolOffer): void {
  const { name, description, properties, required = [], changesThings } = tool;
  const inputSchema = fromJsonSchema<Arguments>({ type: 'object', properties, required });
  const annotations = { readOnlyHint: !changesThings, destructiveHint: false, openWorldHint: false };
  server.registerTool(
    name,
    { description, inputSchema, annotations },
    async (given, context): Promise<CallToolResult> => {
      const failure = (text: string): CallToolResult => ({ isError: true, content: [{ type: 'text', text }] });
      // A misspelled filter would otherwise give the unfiltered answer.
      const unknown = Object.keys(given).find((each) => !Object.hasOwn(properties, each));
      if (unknown) return failure(`${name} has no argument "${unknown}": use ${Object.keys(properties).join(', ')}.`);
      try {
        const result = await tool.answer(given, context.mcpReq.signal);
        return { content: [{ type: 'text', text: typeof result === 'string' ? result : JSON.stringify(result) }] };
      } catch (error) {
        const { code, message } = toDotflameError(error);
        return failure(
          code === 'not-found' && 'snapshot' in given ? `${message} list_snapshots gives the paths.` : message,
        );
      }
    },
  );
}

export const pageArguments = {
  offset: { type: 'integer', minimum: 0, description: 'How many rows to skip' },
  limit: { type: 'integer', minimum: 1, maximum: 100, description: 'How many rows; 20 by default' },
};
export const defaultPage = { offset: 0, limit: 20 };
