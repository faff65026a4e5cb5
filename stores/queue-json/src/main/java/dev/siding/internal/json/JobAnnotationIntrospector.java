package dev.siding.internal.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.AnnotatedWithParams;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.introspect.PotentialCreator;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.PolymorphicTypeValidator;
import com.fasterxml.jackson.databind.jsontype.TypeIdResolver;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import dev.siding.internal.support.Classes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Jackson's annotations, except that no null is left out, and a sealed type or a Kotlin data class
 * needs none.
 */
final class JobAnnotationIntrospector extends JacksonAnnotationIntrospector {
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
  protected TypeResolverBuilder<?> _constructStdTypeResolverBuilder(
      MapperConfig<?> config, JsonTypeInfo.Value info, JavaType declared) {
    return new StdTypeResolverBuilder(info) {
      @Override
      protected TypeIdResolver idResolver(
          MapperConfig<?> config,
          JavaType base,
          PolymorphicTypeValidator validator,
          Collection<NamedType> subtypes,
          boolean writing,
          boolean reading) {
        return _idType == JsonTypeInfo.Id.SIMPLE_NAME && _customIdResolver == null
            ? new SubtypeNames(base, config.getTypeFactory(), subtypes)
            : super.idResolver(config, base, validator, subtypes, writing, reading);
      }
    };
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

  @Override
  public boolean hasIgnoreMarker(AnnotatedMember member) {
    return KotlinClasses.isLazy(member.getMember()) || super.hasIgnoreMarker(member);
  }

  /** A data class is made as a record is, so that its checks and initialisers run. */
  @Override
  @SuppressWarnings("deprecation") // Jackson 2.19, which Spring Boot 3.5 chooses, has only this.
  public @Nullable PotentialCreator findDefaultCreator(
      MapperConfig<?> config,
      AnnotatedClass type,
      List<PotentialCreator> constructors,
      List<PotentialCreator> factories) {
    return constructors.stream()
        .filter(constructor -> !setBy(constructor.creator()).isEmpty())
        .findFirst()
        .orElse(null);
  }

  @Override
  public @Nullable String findImplicitPropertyName(AnnotatedMember member) {
    if (member instanceof AnnotatedParameter parameter) {
      List<Field> fields = setBy(parameter.getOwner());
      if (!fields.isEmpty()) {
        return fields.get(parameter.getIndex()).getName();
      }
    }
    return super.findImplicitPropertyName(member);
  }

  private static List<Field> setBy(AnnotatedWithParams creator) {
    return creator.getMember() instanceof Constructor<?> constructor
        ? KotlinClasses.setBy(constructor)
        : List.of();
  }

  private static boolean isSealed(Annotated annotated) {
    Class<?> type = annotated.getRawType();
    return annotated instanceof AnnotatedClass
        && type.isSealed()
        && !type.isEnum()
        && !Classes.isJdk(type);
  }
}
