/** Each is allowed on its own, and none includes another. Reading needs no leave. */
export const OPT_IN_GROUPS = ['write', 'review', 'admin'] as const;

export type OptInGroup = (typeof OPT_IN_GROUPS)[number];

export type Group = 'read' | OptInGroup;
