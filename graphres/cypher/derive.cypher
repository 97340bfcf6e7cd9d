// The VCS of each given reference that has none, and the fanouts of everything in it
// (Chen, Kalashnikov and Mehrotra, sections 3.3 and 4.1). Linear in the VCSs' size.
UNWIND $nodes AS node
MATCH (a) WHERE id(a) = node
CALL (a) {
  WITH a WHERE a.vcs IS NULL
  // DISTINCT lets the planner search breadth first, and not along every path.
  MATCH (a)-[:CANDIDATE*0..]-(m)
  WITH DISTINCT m
  // Not by the generation's label, so that one plan serves every run.
  WITH m WHERE m:Reference AND m.graphres = $dataset
  WITH collect(m) AS members, min(m.id) AS vcs
  UNWIND members AS m
  SET m.vcs = vcs
  RETURN m, vcs
}
// References on which all systems agree have the same fanouts, so they are counted as a group.
WITH vcs, m.clusters AS clusters, collect(m) AS members
WITH collect(vcs) AS vcss, collect(clusters) AS clusterings, collect(members) AS groups
CALL (vcss, clusterings, groups) {
  UNWIND range(0, $systems - 1) AS system
  CALL (vcss, clusterings, groups, system) {
    UNWIND range(0, size(groups) - 1) AS group
    WITH vcss[group] AS vcs, clusterings[group][system] AS cluster,
         collect(group) AS inside, sum(size(groups[group])) AS size
    UNWIND inside AS group
    RETURN group, size - 1 AS fanout
  }
  RETURN group, collect(fanout) AS fanouts
}
FOREACH (m IN groups[group] | SET m.fanouts = fanouts)
