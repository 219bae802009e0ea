"""The data sets that are downloaded: their files, checksums and addresses."""

import os
from pathlib import Path
from typing import NamedTuple


class RemoteFile(NamedTuple):
    """A file's path inside a data folder, its SHA-256, and addresses to try in order."""

    path: str
    sha256: str
    urls: tuple[str, ...]


_GITHUB = "https://raw.githubusercontent.com"
_UCI_COPIES = (
    f"{_GITHUB}/aamini/evidential-deep-learning"
    "/d1d8e395fb083308d14fa92c5ce766e97b2a066a/neurips2020/data/uci"
)
_LA_DAYS = (
    f"{_GITHUB}/GaomingOrion/TrafficPrediction/27d5ca1a187fd120f3223bc9d08add582ca5df10/data/train"
)
_LA_STATIONS = (
    f"{_GITHUB}/VeritasYin/STGCN_IJCAI-18/747007ab01d56762c1a6bad89b255700cedf204d/dataset"
)
_ALAMEDA = f"{_GITHUB}/aitchbi/spg/29d632e1121d9035de34103eedeec7ea3ae13341/data/alameda"
_AIRFOIL = (
    f"{_GITHUB}/ShusenTang/Dive-into-DL-PyTorch/09c8bacc08599eb86236551454ba43b82cb91498/data"
)
_BEIJING_AIR = (
    f"{_GITHUB}/LMZZML/PriSTI/8ba37cc1a84cf706e767ae071101b3f02c921c9a/data/pm25/SampleData"
)
_HANGZHOU = (
    f"{_GITHUB}/xinychen/transdim"
    "/99a31275f12504f59b0c3d3debd50fea92b2e973/datasets/Hangzhou-data-set"
)

_LA_DAY_CHECKSUMS = (
    "34d885d3dfe92951fe9564e452a17c3c7629a1b16162acf8de0f4b8a4d99525e",
    "476139fbd7e0afa1f091d51b3af54efbba543c07c92564ee8dafc30df02ddded",
    "aa932eb7e83aace68836c60046cd2557aae7717ce916fc0ed517122a889d8852",
    "f19d744fe93cfe73928d563f76ceb20a17d49b16c9c2d4e7e7b498865ebd02a8",
    "94d27b2b857d1f5e95888bb00cddd4bfdd02b5bc74539bde45d1fdb2e477ad64",
    "6489491eb682067799abb1acdfe2ef2b2fee7bfa5e759ad39c477dd20802ebb7",
    "5c4af9e01ea444d9bfee45e333654d0acb691b7ced60b68adbfb06d6d73f4dfb",
    "1cbbb9434f3b279e10ef3c31b350fc3075f6bbe79ca5df321a5444ba1e367a9d",
    "2610b6a265e261bbcdb7fd28ba3b9abee36b4448a92ee51ca171acba36059ba7",
    "4dea8be833dbeb189135ac3936462d10a5af04f7412409e6da09eb53ccaf15b8",
    "f3b4e1029afbb18a2debeb33c669947f43a392390f5c0cdf2823dea033408ff0",
    "c4ef374f3bea3c7dffd88fc25e0bac225dafe004d638a3680db6f1ee9bacb637",
    "e7b8e87f705ea67c5473a465519f23bd6af77d9e3b4cc12c2d5d917821631e60",
    "13b531e9680906c58ab46fa7dfa222a12c962cd1da0e24de3ec7e7a671a354d6",
    "c8304683ed7424fb6007f01b0df474550c77a5c8d5a9b1881120baadfb3bf603",
    "52b8d3e26212edc53cc73c5009ae4679810383e461101dcd445dd6b2ba1d2913",
    "342173e3d79f489476ad86647f8ef28ab6f3c72505185420796d2d3571c2c71c",
    "3ce6c812bc0c62f98e4698b385efbeb46a09af015e88912e74d80d8f3659a3e3",
    "5aa2cd11e533573c39294ddadbac28dfde336cf8fbe5ecf57092aca139703cc2",
    "c277fd8849e566a1cbc1fef825a73115398d0ed3df59cdb8b4885c7bef4f77e6",
    "04db0ad11012943eef61fb572ecddb845d1a5a54ebe795beccd8112b14348694",
    "004602ea84b50effc304bb29b2d9683e2ca103831cd1cdeb819a10a506c35e2e",
    "4a66b342bd2bf2f6c6d0b3d542a754caa01a6f5c31169578191b88ddab91e47e",
    "9bfe3ae07b92e91196786646da8167994c00da95ffd858776614a502ef8ac9c7",
    "bcc9343595556520e71cbc5516c76cf8d51e37b29b6759a07133e6b3087f508e",
    "0ece87997996ea5a956f6b55a2e299bb753cf022c19c3e45b97ac3281e3ef78c",
    "b3750d4665b37c4016b77ee742f06892c787c4c64b0447145fa08eb724857045",
    "f3c7d98814ae86332521d09ca1388f1e9e888080fdfb77189f889777d6e83bfc",
    "278743b624cab30501da9a04e75415f152255373a75d855c0d5f6fa3ff936b1e",
    "3c6344fbb376eedf47bda0bba5efe7ca0b27d80a0d3a224e91461ec65cc31fe7",
    "af5083cc7673126983f531dad685731e06566befbf72cdd79c194f18c4b0dec6",
    "293e805ab3e4816dc884a1155324685b6bbf2c05fb2755a2aa6764331883fbd1",
    "3ae0a1cfbc6b3cdd5e7bf5de9bf2b36a229e037295f9c92ee76afc797921fb04",
    "9ea5b067d5c4d0aaf41971bf8534400de6307e54e0fe0aa26d5c4e23de046fe3",
)

SOURCES: dict[str, tuple[RemoteFile, ...]] = {
    "energy": (
        RemoteFile(
            "energy/ENB2012_data.xlsx",
            "0089fcffc1415e41e2ff63730cca5280efe54fc43d722dfde1b0aaa808e35dc4",
            (
                "https://archive.ics.uci.edu/ml/machine-learning-databases/00242/ENB2012_data.xlsx",
                f"{_UCI_COPIES}/energy-efficiency/ENB2012_data.xlsx",
            ),
        ),
    ),
    "pems_la": (
        *(
            RemoteFile(f"pems_la/{day}.csv", checksum, (f"{_LA_DAYS}/{day}.csv",))
            for day, checksum in enumerate(_LA_DAY_CHECKSUMS)
        ),
        RemoteFile(
            "pems_la/PeMSD7_M_Station_Info.csv",
            "5a9744215880f2ec1a5b3efdbd6ee662eb1533b9b3d68924d85f5e45c28a02fe",
            (f"{_LA_STATIONS}/PeMSD7_M_Station_Info.csv",),
        ),
    ),
    "pems_alameda": (
        RemoteFile(
            "pems_alameda/signal_set_alameda.mat",
            "3989273e0d3f6871251756ea8d1caa428fd4eef605b15baa4aa1e564c83856db",
            (f"{_ALAMEDA}/signal_set_alameda.mat",),
        ),
        RemoteFile(
            "pems_alameda/A_alameda.mat",
            "7a93a74a83849c043d644f5dff3552084534dfbd370a3f1cc4604447836e3d9e",
            (f"{_ALAMEDA}/A_alameda.mat",),
        ),
    ),
    "concrete": (
        RemoteFile(
            "tables/Concrete_Data.xls",
            "710076c66b9ca3f8050e7942f3dcbdbe04013534daeb0077ffd3079a52d8e0c4",
            (f"{_UCI_COPIES}/concrete/Concrete_Data.xls",),
        ),
    ),
    "airfoil": (
        RemoteFile(
            "tables/airfoil_self_noise.dat",
            "10ee06e6cfb27dae6b44213d421d217012fb1f9b697592e73a4e4016b52d425f",
            (f"{_AIRFOIL}/airfoil_self_noise.dat",),
        ),
    ),
    "wine": (
        RemoteFile(
            "tables/winequality-red.csv",
            "4a402cf041b025d4566d954c3b9ba8635a3a8a01e039005d97d6a710278cf05e",
            (f"{_UCI_COPIES}/wine-quality/winequality-red.csv",),
        ),
    ),
    "aqi36": (
        RemoteFile(
            "aqi36/pm25_ground.txt",
            "8f77b738ae4c50621705a308e606e6229564ad7ad20358986bd6031355f0ab5f",
            (f"{_BEIJING_AIR}/pm25_ground.txt",),
        ),
        RemoteFile(
            "aqi36/pm25_missing.txt",
            "3f991eab5bbc5e644e61360e6b71ce45179c86cf650b3bb9a53771d8f9953fe3",
            (f"{_BEIJING_AIR}/pm25_missing.txt",),
        ),
        RemoteFile(
            "aqi36/pm25_latlng.txt",
            "a7423dafe4ecdec5ba04b4b6b047a53df1b9c04aed0a2957f1c698761715d7c1",
            (f"{_BEIJING_AIR}/pm25_latlng.txt",),
        ),
    ),
    "hangzhou": (
        RemoteFile(
            "hangzhou/tensor.mat",
            "55891c7e102a8352f3c8022f79bc588ae77a68625a565d79ed8aaadbf8e9202d",
            (f"{_HANGZHOU}/tensor.mat",),
        ),
    ),
}


def local_copy(file: RemoteFile) -> Path | None:
    """The file in the folder that GRAPHDL_DATA names, if it is there."""
    folder = os.environ.get("GRAPHDL_DATA")
    return Path(folder, file.path) if folder and Path(folder, file.path).is_file() else None


def is_offline() -> bool:
    """Whether GRAPHDL_OFFLINE forbids downloads."""
    return os.environ.get("GRAPHDL_OFFLINE", "").lower() not in ("", "0", "false", "no")
