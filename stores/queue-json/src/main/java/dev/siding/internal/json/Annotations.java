package dev.siding.internal.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Jackson's annotations, except that no field is left out and a sealed type needs none. */
final class Annotations extends JacksonAnnotationIntrospector {
  private static final long serialVersionUID = 1;

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
  private interface BySimpleName {}

  /** A null that was left out would look like a field that was added later. */
  @Override
  public JsonInclude.Value findPropertyInclusion(Annotated annotated) {
    return JsonInclude.Value.empty();
  }

  @Override
  public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(
      MapperConfig<?> config, Annotated annotated) {
    JsonTypeInfo.Value own = super.findPolymorphicTypeInfo(config, annotated);
    return own == null && isSealed(annotated) && !annotated.hasAnnotation(JsonDeserialize.class)
        ? JsonTypeInfo.Value.from(BySimpleName.class.getAnnotation(JsonTypeInfo.class))
        : own;
  }

  @Override
  public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
    List<NamedType> own = super.findSubtypes(annotated);
    return own == null && isSealed(annotated)
        ? Arrays.stream(annotated.getRawType().getPermittedSubclasses())
            .map(NamedType::new)
            .toList()
        : own;
  }

  private static boolean isSealed(Annotated annotated) {
    Class<?> type = annotated.getRawType();
    return annotated instanceof AnnotatedClass
        && type.isSealed()
        && !type.isEnum()
        && !Sameness.isJdk(type);
  }
}
