package dev.siding.packaging;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javassist.bytecode.AccessFlag;
import javassist.bytecode.ClassFile;
import javassist.bytecode.DuplicateMemberException;
import javassist.bytecode.FieldInfo;
import javassist.bytecode.MethodInfo;

/**
 * The public signatures of some jars as text, and that text as a jar of empty classes. A type's
 * line is "name modifiers superclass interfaces", and a member's is " name modifiers descriptor".
 */
final class Signatures {
  private static final ImmutableMap<String, Integer> MODIFIERS =
      ImmutableMap.of(
          "public", AccessFlag.PUBLIC,
          "protected", AccessFlag.PROTECTED,
          "static", AccessFlag.STATIC,
          "final", AccessFlag.FINAL,
          "abstract", AccessFlag.ABSTRACT,
          "interface", AccessFlag.INTERFACE,
          "annotation", AccessFlag.ANNOTATION,
          "enum", AccessFlag.ENUM);

  private static final Pattern TYPE_NAME = Pattern.compile("L([^;]+);");

  private final Map<String, ClassFile> types = new TreeMap<>();

  private Signatures() {}

  static List<String> of(List<Path> jars) throws IOException {
    Signatures signatures = new Signatures();
    for (Path jar : jars) {
      signatures.read(jar);
    }
    return signatures.types.values().stream()
        .filter(signatures::isPublished)
        .flatMap(type -> signatures.linesOf(type).stream())
        .toList();
  }

  private void read(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().endsWith(".class")) {
          byte[] bytes = zip.getInputStream(entry).readAllBytes();
          ClassFile type = new ClassFile(new DataInputStream(new ByteArrayInputStream(bytes)));
          types.put(type.getName(), type);
        }
      }
    }
  }

  private boolean isPublished(ClassFile type) {
    String name = type.getName();
    int nested = name.lastIndexOf('$');
    return !name.contains(".internal.")
        && AccessFlag.isPublic(type.getAccessFlags())
        && (nested < 0 || isPublished(types.get(name.substring(0, nested))));
  }

  /**
   * What a type inherits from hidden supertypes is written as its own, so those are free to change.
   */
  private List<String> linesOf(ClassFile type) {
    Set<String> supertypes = new LinkedHashSet<>();
    Map<String, String> members = new TreeMap<>();
    collect(type, type, supertypes, members);
    List<String> lines = new ArrayList<>();
    lines.add(
        String.join(
            " ", type.getName(), modifiers(type.getAccessFlags()), String.join(" ", supertypes)));
    lines.addAll(members.values());
    return lines;
  }

  private void collect(
      ClassFile type, ClassFile level, Set<String> supertypes, Map<String, String> members) {
    for (FieldInfo field : level.getFields()) {
      add(members, field.getName(), field.getAccessFlags(), field.getDescriptor());
    }
    for (MethodInfo method : level.getMethods()) {
      if (level.equals(type) || !method.isConstructor()) {
        add(members, method.getName(), method.getAccessFlags(), method.getDescriptor());
      }
    }
    List<String> direct = new ArrayList<>(List.of(level.getSuperclass()));
    direct.addAll(List.of(level.getInterfaces()));
    for (String name : direct) {
      ClassFile parent = types.get(name);
      if (parent != null && !isPublished(parent)) {
        collect(type, parent, supertypes, members);
      } else if (supertypes.isEmpty() || !name.equals(Object.class.getName())) {
        supertypes.add(name);
      }
    }
  }

  private void add(Map<String, String> members, String name, int flags, String descriptor) {
    if ((AccessFlag.isPublic(flags) || AccessFlag.isProtected(flags))
        && (flags & AccessFlag.SYNTHETIC) == 0
        && !namesHiddenType(descriptor)) {
      members.putIfAbsent(
          name + " " + descriptor, "  " + String.join(" ", name, modifiers(flags), descriptor));
    }
  }

  /** No program can call such a member. The contract's test methods are of this kind. */
  private boolean namesHiddenType(String descriptor) {
    return TYPE_NAME
        .matcher(descriptor)
        .results()
        .map(name -> types.get(name.group(1).replace('/', '.')))
        .anyMatch(type -> type != null && !isPublished(type));
  }

  private static String modifiers(int flags) {
    return MODIFIERS.entrySet().stream()
        .filter(modifier -> (flags & modifier.getValue()) != 0)
        .map(Map.Entry::getKey)
        .collect(joining(","));
  }

  static byte[] toJar(List<String> lines) throws IOException, DuplicateMemberException {
    List<ClassFile> types = new ArrayList<>();
    for (String line : lines) {
      List<String> words = Splitter.on(' ').omitEmptyStrings().splitToList(line);
      int flags = Splitter.on(',').splitToStream(words.get(1)).mapToInt(MODIFIERS::get).sum();
      if (line.startsWith(" ")) {
        addMember(types.get(types.size() - 1), words.get(0), flags, words.get(2));
      } else {
        ClassFile type = new ClassFile(false, words.get(0), words.get(2));
        type.setAccessFlags(flags);
        words.subList(3, words.size()).forEach(type::addInterface);
        types.add(type);
      }
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (ClassFile type : types) {
        zip.putNextEntry(new ZipEntry(type.getName().replace('.', '/') + ".class"));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        type.write(new DataOutputStream(file));
        file.writeTo(zip);
      }
    }
    return bytes.toByteArray();
  }

  private static void addMember(ClassFile type, String name, int flags, String descriptor)
      throws DuplicateMemberException {
    if (descriptor.startsWith("(")) {
      MethodInfo method = new MethodInfo(type.getConstPool(), name, descriptor);
      method.setAccessFlags(flags);
      type.addMethod(method);
    } else {
      FieldInfo field = new FieldInfo(type.getConstPool(), name, descriptor);
      field.setAccessFlags(flags);
      type.addField(field);
    }
  }
}
