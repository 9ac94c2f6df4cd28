package cluster

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	// Each credential is between « and ».
	for _, text := range []string{
		`mount -t cifs -o vers=3.0,username=jo,password=«p4$$;w,,d»,dir_mode=0777 //files/share /mnt`,
		`mount -o user=jo%«hunter2»,pass=«hunter2»,password2=«hunter3»`,
		`mount -t ceph -o name=admin,secret=«AQBabc+/=» 10.0.0.1:6789:/`,
		`rbd map --id admin --key «AQD9o0Fd6hQRChAAt7fMaSZXduT3NWEqylNpmg==» failed`,
		`args: [--access-key «AKIA123» --secret-key=«abc/def» --password «hunter2» --bucket b]`,
		`iscsiadm -m node -o update -n node.session.auth.password -v «hunter2» failed`,
		`"Mount failed" err="exit 1: password=«hunter2»" volume="v"`,
		`"Mount failed" err="options \"password=«hunter2»\" were refused"`,
		`"Mount failed" err="password=«hunter2»\nOutput: denied"`,
		`"Login" password="«two \"words»" user="jo"`,
		`{"accountKey": "«abc==»", "clientSecret":"«abc»", "name": "n"}`,
		`request="{\"api_key\":\"«abc»\",\"name\":\"n\"}"`,
		`{'password': '«two words»', token: '«abc»'}`,
		`AWS_SECRET_ACCESS_KEY=«abc/def» MYSQL_PASS=«abc» AWS_SESSION_TOKEN=«abc»`,
		`map[password:«hunter2» user:jo]`,
		"password: «hunter2» was refused",
		"user: jo\npassword: «hunter»\nhost: h",
		`password: «hunter», user: jo`,
		`accessKey: «minioadmin» secretKey: «minio123» client_secret: «abc»`,
		`token: «9f86d081884c7d659a2feaa0c55ad015» was refused`,
		`postgres://jo:«ab/cd»@db/meta`,
		`aws_secret_access_key = «abc»`,
		`token: «s.Xy12abcdEFGH34ijklMNOP»`,
		`volume_id:"v" secrets:<«key:"userKey" value:"abc" »> readonly:true`,
		`{"secrets":{«"id":"a","pw":"b"»},"volume_id":"v"}`,
		`Secrets:map[«id:a pw:b»] VolumeId:v`,
		`juicefs format redis://:«p@ss»@redis:6379/1 and postgres://jo:«abc»@db/meta`,
		`GET https://a.blob.example.com/c?sv=2020&sig=«abc%2F» failed`,
		`Authorization: Bearer «abcdefghijklmnop1234», Authorization: Basic «am86aHVudGVyMmh1bnRlcjI=»`,
		`the token «eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhIn0.c2ln» has expired`,
		"bad key «-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----» given",

		`failed to get secret: secrets "ceph" not found`,
		`failed to fetch token: serviceaccounts "app" is forbidden`,
		`error getting secret: kube-system/csi-rbd-secret-for-provisioner`,
		`invalid password: authentication failed`,
		`NoCredentialProviders: no valid providers; failed to refresh cached credentials, no EC2 IMDS role found`,
		`secretName=ceph secretNamespace=rook tokenFile=/var/run/token bypass=true`,
		`"Retrying syncing claim" key="707d8296-67e8-44ae-955e-4b343dda68fa" failures=3`,
		`MountVolume.SetUp failed for volume "app-secret" : secret "app-secret" not found`,
		`MountVolume.SetUp failed for volume "token" : rpc error: code = Internal`,
		`Get "https://10.0.0.1:443/api/v1/secrets": dial tcp: i/o timeout`,
		`Get "https://images.example:5000/v2/disk@sha256": EOF`,
		`containerd://0123abcd`,
	} {
		var want strings.Builder
		for i, part := range strings.Split(strings.ReplaceAll(text, "»", "«"), "«") {
			want.WriteString([]string{part, "***"}[i%2])
		}
		got := mask(strings.NewReplacer("«", "", "»", "").Replace(text))
		if got != want.String() || mask(got) != got {
			t.Errorf("got  %s\nthen %s\nwant %s", got, mask(got), &want)
		}
	}
}
