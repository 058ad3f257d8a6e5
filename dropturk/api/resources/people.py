from typing import Any

from django.core.files import File
from django.db.models import Exists, OuterRef, QuerySet, prefetch_related_objects
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from dropturk.accounts import invitations, pools
from dropturk.accounts.links import site_of
from dropturk.accounts.models import Invitation, Pool, Role, Script, Signature, User
from dropturk.accounts.privacy import cleared_classes, second_factors
from dropturk.api.fields import Id, Input, ModelInput, Row, choices, ids, text, upload
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, Routes, creates, get, post
from dropturk.tokens.models import TOKEN_ROLES

ROLES = (Role.MANAGER, Role.ADMIN)


class Link(serializers.CharField):
    def to_representation(self, value: str) -> str:
        return site_of(self.context["request"]) + value


class MeSerializer(ModelOutput):
    cleared_for = serializers.SerializerMethodField()

    class Meta:
        model = User
        fields = ["id", "email", "name", "roles", "cleared_for"]

    def get_cleared_for(self, user: User) -> list[str]:
        return [str(privacy) for privacy in cleared_classes(user)]


class PersonSerializer(ModelOutput):
    has_signed = serializers.BooleanField()
    has_mfa = serializers.BooleanField()

    class Meta:
        model = User
        fields = [
            "id",
            "email",
            "name",
            "roles",
            "is_active",
            "is_simulated",
            "pools",
            "has_signed",
            "has_mfa",
        ]


class ColleagueSerializer(ModelOutput):
    name = serializers.CharField(source="*")

    class Meta:
        model = User
        fields = ["id", "roles", "name"]


class PoolSerializer(ModelOutput):
    class Meta:
        model = Pool
        fields = [
            "id",
            "name",
            "scripts",
            "pay_per_answer",
            "pay_per_hour",
            "mfa",
            "managers",
            "members",
        ]


class InvitationSerializer(ModelOutput):
    link = Link(source="path")

    class Meta:
        model = Invitation
        fields = ["id", "email", "name", "roles", "pools", "expires_at", "link"]


class Me(Routes):
    roles = TOKEN_ROLES

    @Operation(gives=MeSerializer)
    def list(self) -> User:
        """Whose token this is, its roles, and the privacy classes that they may browse."""
        return self.user


class PersonQuery(Paged):
    email = serializers.CharField(source="email__iexact", max_length=254)
    pool = Id(source="pools")


class People(Resource):
    """Annotators, with their NDA and two-factor standing. An admin sees everyone."""

    roles = ROLES
    queryset = User.objects.all()
    serializer_class = PersonSerializer
    filters = PersonQuery

    def get_queryset(self) -> QuerySet[User]:
        people = User.objects.visible_to(self.user)
        return people.prefetch_related("pools").annotate(
            has_signed=Exists(Signature.objects.in_force().filter(user=OuterRef("pk"))),
            has_mfa=Exists(second_factors().filter(user=OuterRef("pk"))),
        )

    @get(ColleagueSerializer, detail=False, many=True)
    def staff(self) -> QuerySet[User]:
        """Those who can be given a data set or a pool."""
        return User.objects.with_role(*ROLES, Role.ENGINEER).order_by("pk")


class NewPool(ModelInput):
    name = serializers.CharField(max_length=100)
    scripts = choices(Script.values, default=[Script.LATIN.value])

    class Meta:
        model = Pool
        fields = ["name", "scripts", "pay_per_answer", "pay_per_hour", "mfa"]


class PoolChange(NewPool):
    name = serializers.CharField(max_length=100, required=False)
    scripts = choices(Script.values, required=False)
    managers = ids(Row(lambda _: User.objects.with_role(*ROLES)), required=False, allow_empty=False)

    class Meta(NewPool.Meta):
        fields = [*NewPool.Meta.fields, "managers"]


class Members(Input):
    people = ids(Row(lambda _: User.objects.with_role(Role.ANNOTATOR)))


class Member(Input):
    person = Row(lambda _: User.objects.people().exclude(pools=None))


class Table(Input):
    file = upload()


class Invited(serializers.Serializer):
    invitations = InvitationSerializer(many=True)
    added = serializers.IntegerField(help_text="People who had an account, and joined at once.")


class Pools(Resource):
    """Workforces of people who sign in. Only a pool's managers and admins may change it."""

    roles = ROLES
    queryset = Pool.objects.all()
    serializer_class = PoolSerializer

    def get_queryset(self) -> QuerySet[Pool]:
        return Pool.objects.filter(is_outside=False).prefetch_related("managers", "members")

    def check_object_permissions(self, request: Request, pool: Pool) -> None:
        if request.method not in SAFE_METHODS:
            pools.require_managed(self.user, pool)

    @creates(NewPool, PoolSerializer)
    def create(self, **fields: Any) -> Pool:
        """Make a pool, with you as its manager."""
        return pools.create_pool(self.user, **fields)

    @Operation(PoolChange)
    def partial_update(self, pool: Pool, **fields: Any) -> None:
        """Change the fields that you send."""
        pools.change_pool(self.user, pool, **fields)

    @post(Members)
    def add_members(self, pool: Pool, people: list[User]) -> None:
        """Add annotators who have an account."""
        pools.add_members(self.user, pool, people)

    @post(Member)
    def remove_member(self, pool: Pool, person: User) -> None:
        """They leave the pool and its work."""
        pools.remove_member(self.user, pool, person)

    @post(Table, gives=Invited, is_upload=True)
    def invite(self, pool: Pool, file: File) -> dict[str, Any]:
        """Bring in everyone in a CSV, TSV or Excel table with an `email` column."""
        data = file.read(invitations.MAX_TABLE_BYTES + 1)
        invited, added = invitations.invite_from_table(self.user, pool, data, str(file.name))
        for invitation in invited:
            invitations.mail(invitation, site_of(self.request))
        prefetch_related_objects(invited, "pools")
        return {"invitations": invited, "added": added}


class InvitationQuery(Paged):
    pool = Id(source="pools")


class NewInvitation(Input):
    email = serializers.CharField(max_length=254)
    name = text(100)
    roles = choices(Role.values, required=False, help_text="Annotator, unless an admin says.")
    pools = ids(Row(Pool.objects.managed_by), required=False)


class Invitations(Resource):
    """Invitations that you sent. Whoever has the link can take the account."""

    roles = ROLES
    queryset = Invitation.objects.prefetch_related("pools")
    serializer_class = InvitationSerializer
    filters = InvitationQuery

    @creates(NewInvitation, InvitationSerializer)
    def create(self, **invited: Any) -> Invitation:
        """Invite someone. The link is also mailed, where there is a mail server."""
        invitation = invitations.invite(self.user, **invited)
        invitations.mail(invitation, site_of(self.request))
        return invitation

    @Operation()
    def destroy(self, invitation: Invitation) -> None:
        """Withdraw it, so that its link no longer works."""
        invitations.withdraw(self.user, invitation)
