// Which concepts govern a path, as format/refs.py decides. viewer/path_index.py compiled the refs.

function createPathRules(data) {
  const index = data.path_index;
  const folders = new Set([...index.folders, ...data.worktree.linked_folders]);
  const rootFiles = new Set(index.root_files);
  const links = new Map(data.worktree.links);
  const allRefs = index.bound.flatMap((bound) => [...bound.refs, ...bound.other_names]);
  const tiers = ["hold", "constraint", "context"];
  const expressions = new Map();

  function comparable(path) {
    if (index.folds_case) return path.normalize("NFC").toLowerCase();
    return path.normalize("NFC");
  }

  function isWithin(path, folder) {
    return folder === "." || `${path}/`.startsWith(`${folder}/`);
  }

  function segmentMatches(segment, [text, source]) {
    if (!expressions.has(source)) expressions.set(source, new RegExp(`^${source}$`, "su"));
    return segment === text || expressions.get(source).test(segment);
  }

  // Whether the glob matches the path of these segments, or names a folder above it.
  function globMatches(glob, segments) {
    const positions = [...segments.keys(), segments.length];
    let reached = [0]; // each number of segments that the parts so far can match
    for (const part of glob) {
      if (part[0] === "**") {
        reached = positions.slice(reached[0]);
      } else {
        const matching = reached.filter(
          (at) => at < segments.length && segmentMatches(segments[at], part),
        );
        reached = matching.map((at) => at + 1);
      }
      if (reached.length === 0) return false;
    }
    const mayNameFolder = !/[*?]/.test(glob.at(-1)[0]);
    return mayNameFolder || reached.includes(segments.length);
  }

  function globMayMatchInside(glob, segments) {
    for (const [at, part] of glob.slice(0, segments.length).entries()) {
      if (part[0] === "**") return true;
      if (!segmentMatches(segments[at], part)) return false;
    }
    return glob.length > segments.length;
  }

  function names(ref, path) {
    return (
      isWithin(path, ref.pattern) || ref.globs.some((glob) => globMatches(glob, path.split("/")))
    );
  }

  function matches(ref, path) {
    if (!names(ref, path) || (ref.area && !isWithin(path, ref.area))) return false;
    return !ref.exclusions.some((exclusion) => matches(exclusion, path));
  }

  function mayMatchIn(ref, folder) {
    if (ref.area && !isWithin(folder, ref.area) && !isWithin(ref.area, folder)) return false;
    const excludesAll = (exclusion) =>
      names(exclusion, folder) && names(exclusion, `${folder}/any/file`);
    if (ref.exclusions.some(excludesAll)) return false;
    if (folder === "." || ref.pattern.startsWith(`${folder}/`)) return true;
    return ref.globs.some((glob) => globMayMatchInside(glob, folder.split("/")));
  }

  // The path as written, and as it reads after each link on its way, as in `repository_paths`.
  function spellingsOf(path) {
    const spellings = [comparable(path)];
    const rest = spellings[0].split("/");
    const joined = (segments) => segmentsOf(segments.join("/")).join("/") || ".";
    let reached = ".";
    while (rest.length > 0) {
      reached = joined([reached, rest.shift()]);
      if (!links.has(reached)) continue;
      reached = links.get(reached);
      spellings.push(joined([reached, ...rest]));
    }
    return spellings;
  }

  // The file or folder around `path` that may have links or rules which the page lacks, if any.
  function unsurePlaceOf(path) {
    for (const form of spellingsOf(path)) {
      // Package managers link to the repository's own packages from there.
      if (form.split("/").includes("node_modules")) return "node_modules";
      for (const [place, sureNames] of data.worktree.unsure) {
        const start = place === "." ? "" : `${place}/`;
        const isSure = sureNames.some((name) => isWithin(form, start + name));
        if (isWithin(form, place) && !isSure) return place;
      }
    }
    return null;
  }

  // The places of the concepts that govern `path`: by tier, and first those that name it exactly.
  function governing(path, endsInSlash) {
    const forms = spellingsOf(path);
    const isFolder = endsInSlash || forms.some((form) => form === "." || folders.has(form));
    const matchesPath = (ref) => forms.some((form) => matches(ref, form));
    const reachesIn = (ref) => isFolder && forms.some((form) => mayMatchIn(ref, form));
    const byRef = index.bound.filter(({ refs }) => refs.some(matchesPath) || refs.some(reachesIn));
    const byOtherName = index.bound.filter((bound) => bound.other_names.some(matchesPath));
    const tierOf = (bound) => tiers.indexOf(data.concepts[bound.place].governance);
    const isExact = (bound) => [path, ...forms].some((each) => bound.patterns.includes(each));
    const found = [...new Set([...byRef, ...byOtherName])];
    return found
      .sort((one, other) => tierOf(one) - tierOf(other) || isExact(other) - isExact(one))
      .map((bound) => bound.place);
  }

  function isRootFile(path) {
    return rootFiles.has(comparable(path));
  }

  // Whether the index names `path`, or a ref spells it out, as `**/Makefile` does.
  function isKnownPlace(path) {
    const form = comparable(path);
    const endsInName = (glob) => glob.at(-1)[0] === form;
    const spellsOut = (ref) => isWithin(ref.pattern, form) || ref.globs.some(endsInName);
    return folders.has(form) || rootFiles.has(form) || allRefs.some(spellsOut);
  }

  function withRefEndingIn(path) {
    const ending = `/${comparable(path)}`;
    const found = index.bound.filter(({ refs }) =>
      refs.some((ref) => ref.pattern.endsWith(ending)),
    );
    return found.map((bound) => bound.place);
  }

  return { governing, unsurePlaceOf, isRootFile, isKnownPlace, withRefEndingIn };
}
